"""What becomes of a proposal: confirmed, dropped or sent for approval. Only code decides."""

import time
from collections.abc import Sequence

from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import CONFIRM, SAY, Plan, Request, Step
from assistant.engine.core.reply import Language, Status
from assistant.engine.core.result import Result
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.actions import Proposal, apply_proposal
from assistant.engine.domain.approvals import DECISIONS, number_of
from assistant.engine.memory.tiers import Done
from assistant.engine.mentions.commands import Command, read_command
from assistant.engine.storage.writes import was_applied


def _plan(command: Command) -> Plan:
    return Plan(steps=(Request(tool=CONFIRM, arguments=command.stored()),))


SEND, REPEAT = _plan(Command(verb="send")), _plan(Command(verb="repeat"))
DROP = Plan(steps=(Request(tool=SAY, text="dropped"),))


def plan_by_code(state: State, services: Services, turn: Turn) -> Plan | None:
    """The plan for a plain yes or no to a proposal, or for a message about approvals."""
    message, pending = state["question"], bool(state.get("pending_action"))
    tokenise, shown = services.reader.scanner.lexicon.tokenise, state.get("shown_requests", [])
    if services.writes and (command := read_command(message, tokenise, shown, pending)):
        return REPEAT if command.verb == "send" and state.get("settled") else _plan(command)
    if not (pending or turn.proposal) or (agrees := services.reader.agrees(message)) is None:
        return None
    if state.get("settled"):
        return REPEAT
    return (SEND if must_send(turn) else _plan(Command())) if agrees else DROP


def must_send(turn: Turn) -> bool:
    return bool(turn.user) and turn.may_send and not turn.may_confirm


def command_in(step: Step) -> Command | None:
    return Command(**step.arguments) if isinstance(step, Request) and step.tool == CONFIRM else None


def run_command(command: Command, state: State, services: Services, turn: Turn) -> Result:
    words, approvals = (
        services.words(state["language"]),
        services.approvals(state["language"], turn),
    )
    if command.verb == "repeat":
        # With the proposal still waiting, the turn that settled it never replied. This one does.
        status: Status = "answered" if state.get("pending_action") else "declined"
        return Result(status=status, text=state["settled"])
    if command.verb == "show":
        return approvals.show(command.numbers)
    if not turn.user:
        raise Refusal(words.say("action.no_user"))
    if not turn.may_confirm and (command.verb == "confirm" or not turn.may_send):
        raise Refusal(words.say("action.not_allowed"))
    if command.verb in DECISIONS:
        if len(command.numbers) > 1:
            raise Refusal(words.say("approval.one_at_a_time"))
        return approvals.decide(command.numbers[0], command.verb, command.reason)
    pending = state.get("pending_action")
    proposal = Proposal.model_validate(pending) if pending else None
    if proposal is None or turn.proposal not in (None, proposal.id):
        raise Refusal(words.say("say.nothing_pending"))
    if time.time() - proposal.made > services.limits.proposal_seconds:
        raise Refusal(words.say("action.expired"))
    if command.verb == "send":
        return approvals.send(proposal)
    tool = services.domain.tool[proposal.request.tool]
    result = apply_proposal(
        services.storage.data,
        proposal.id,
        tool,
        proposal.change,
        approvals.context_for,
        turn.deadline,
    )
    return result or Result(text=words.say("action.already_done"))


def latest_proposal(state: State) -> str | None:
    pending = state.get("pending_action")
    return pending["id"] if pending else state.get("last_proposal")


def settled(proposal: str | None, language: Language, services: Services, turn: Turn) -> str:
    """Says that a proposal was applied or sent. After a crash, only the database knows."""
    if not (proposal and services.writes):
        return ""
    words = services.words(language)
    with services.storage.data.read(turn.deadline) as connection:
        if number := number_of(connection, proposal):
            return words.say("approval.already_sent", number=str(number))
        return words.say("action.already_done") if was_applied(connection, proposal) else ""


def left_behind(state: State, plan: Plan, proposal: Proposal | None, words: Wording) -> str:
    """What the user must be told of a waiting proposal that their message has passed over."""
    pending = state.get("pending_action")
    if not pending or plan.steps in (each.steps for each in (_plan(Command()), SEND, REPEAT)):
        return ""
    draft = proposal.request if proposal else plan.question and plan.question.draft
    edited = draft and draft.tool == pending["request"]["tool"]
    dropped = "" if edited or DROP.steps[0] in plan.steps else words.say("action.dropped")
    return state.get("settled") or dropped


def after_reply(state: State, steps: Sequence[Done], proposal: Proposal | None) -> State:
    recent = state.get("pending_action") or any(step in REPEAT.steps for step, _ in steps)
    return {
        "pending_action": proposal.stored() if proposal else None,
        "last_proposal": latest_proposal(state) if recent else None,
        "shown_requests": [number for _, result in steps for number in result.requests],
    }
