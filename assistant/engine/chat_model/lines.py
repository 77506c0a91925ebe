"""Completes a model's call that has lines. It never has to copy out a long list."""

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request, Step
from assistant.engine.domain.arguments import EARLIER_LINES
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.reader import Reader
from assistant.engine.planning.planner import Conversation

# A call with more lines is shown to the model, and a message with more is read, by code.
MOST_LINES = 8


def is_long_list(conversation: Conversation) -> bool:
    """Also true of the answer to a question about one of its names."""
    asked = conversation.focus.question
    text = asked.message if asked and asked.message else conversation.message
    return sum(any(map(str.isdigit, row)) for row in text.splitlines()) > MOST_LINES


def in_brief(call: Request) -> Request:
    many = len(call.lines) > MOST_LINES
    return call.but(lines=(Request(tool=call.tool, text=EARLIER_LINES),)) if many else call


def with_earlier_lines(step: Step, conversation: Conversation, domain: Domain) -> Step:
    """`@lines` stands for the last proposal's or advice's. Any other line changes or joins them."""
    if not isinstance(step, Request) or not step.lines:
        return step
    edits = [line for line in step.lines if line.text != EARLIER_LINES]
    if len(edits) == len(step.lines):
        return Request.of(step.each())
    focus = conversation.focus
    calls = (
        conversation.draft,
        focus.question and focus.question.draft,
        focus.suggestion,
        None if focus.made else focus.request,
    )
    earlier = next((c for c in calls if isinstance(c, Request) and c.tool == step.tool), None)
    if earlier is None or step.quantity is not None:
        raise InvalidPlan(f"{EARLIER_LINES} needs earlier lines of {step.tool}, and no quantity")
    earlier = earlier.narrowed(step.include, step.exclude, step.roles)
    lines = earlier.each()
    for edit in edits:
        found = [at for at, old in enumerate(lines) if old.overlaid(edit.but(quantity=None)) == old]
        if edit.quantity == 0 and not domain.tool[step.tool].keeps_zero:
            lines = [line for at, line in enumerate(lines) if at not in found]
        elif found[1:]:
            raise InvalidPlan("a line fits several earlier ones. Give its place too")
        elif found:
            lines[found[0]] = lines[found[0]].overlaid(edit)
        else:
            lines.append(earlier.but(lines=()).overlaid(edit))
    if not lines:
        raise InvalidPlan("no line is left")
    return Request.of(lines)


def check_not_an_amendment(
    call: Request, conversation: Conversation, domain: Domain, reader: Reader
) -> None:
    """After the yes, "change that order to 120" must never make a second order."""
    amender = next((tool.name for tool in domain.tools if tool.amends == call.tool), None)
    keywords = reader.scanner.keywords(reader.tokens(conversation.message), conversation.spans)
    changes = any(keyword.tag in ("edit.amend", "edit.set") for keyword in keywords)
    if amender and changes and conversation.focus.made:
        raise InvalidPlan(f"that has been made already. Change it with {amender}")
