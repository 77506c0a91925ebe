"""Joins the drafts of a request's lines into one, which is applied whole or not at all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from assistant.kit import MAX_LINES, Refusal, Request, ToolContext

from .create import numbered
from .entries import COUNT, Draft, Entry
from .orders import tidy
from .shelves import check_available, read_shelf

Drafter = Callable[[Request, ToolContext], Draft]
_MOST_NOTES = 4


def draft_lines(drafter: Drafter, request: Request, context: ToolContext) -> Draft:
    if len(request.lines) > MAX_LINES:
        raise Refusal(context.say("lines.too_many", most=MAX_LINES))
    if not request.lines:
        draft = drafter(request, context)
        return Draft(numbered(draft.entries, context), draft.notes)
    entries: list[Entry] = []
    noted: dict[str, list[int]] = defaultdict(list)
    taken: dict[tuple[str, str], float] = {}
    rewritten: dict[Hashable, int] = {}
    for at, line in enumerate(request.each(), start=1):
        context.deadline.check()
        try:
            draft = drafter(line, context)
            for entry in draft.entries:
                if (earlier := rewritten.setdefault(_rewrites(entry) or object(), at)) != at:
                    raise Refusal(context.say("action.refused.twice", line=earlier))
                _check_together(entry, taken, context)
        except Refusal as refusal:
            product = context.name("product", line.include.get("product", ("",))[0])
            text = context.say("action.refused.line", line=at, product=product, why=refusal)
            raise Refusal(text) from None
        entries += draft.entries
        for note in draft.notes:
            noted[note].append(at)
    return Draft(numbered(entries, context), [*_notes(noted, context)])


def _rewrites(entry: Entry) -> Hashable:
    """What the entry sets outright, and so no other line may."""
    if line := entry.detail.old_line:
        return line.order_type.name, line.number, line.line
    return (entry.sku, entry.location) if entry.kind == COUNT or entry.detail.setting else None


def _check_together(
    entry: Entry, taken: dict[tuple[str, str], float], context: ToolContext
) -> None:
    """Each line was checked alone, but two may draw on the same shelf."""
    shelf = (entry.sku, entry.location)
    if entry.change < 0 and entry.kind != COUNT:
        before = taken.get(shelf, 0)
        taken[shelf] = tidy(before - entry.change)
        if before:
            check_available(read_shelf(context.connection, *shelf), taken[shelf], context)


def _notes(noted: dict[str, list[int]], context: ToolContext) -> Iterator[str]:
    notes = [*noted.items()]
    for note, (first, *others) in notes[:_MOST_NOTES]:
        template = "action.note.lines" if others else "action.note.line"
        yield context.say(template, line=first, n=len(others), note=note)
    if rest := {at for _, places in notes[_MOST_NOTES:] for at in places}:
        yield context.say("action.note.more", n=len(rest))
