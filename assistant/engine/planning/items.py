"""Cuts a message into items, such as "24 tea": the rows of a list, or a sentence's parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from assistant.engine.core.plan import Request
from assistant.engine.domain.tools import Tool
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token
from assistant.engine.planning.clause import Clause

_IDLE = ("edit", "unit", "link", "role", "pronoun", "answer.filler", "answer.thanks", "cue.each")
_NO_AMOUNTS = ("day", "week", "month", "percent")


@dataclass
class BadItem(Exception):
    """`why` names a template under `lines`."""

    why: str
    words: str = ""


@dataclass(frozen=True)
class Item:
    clause: Clause
    # Where it starts in the message.
    start: int

    @cached_property
    def names(self) -> list[Span]:
        """Those of the main kind of entity, and unknown ones."""
        return [s for s in self.clause.of_kind("thing") if s.dimension in (self.clause.main, None)]

    @cached_property
    def others(self) -> list[Span]:
        """Its places, and any other entity that is not of the main kind."""
        return [span for span in self.clause.of_kind("thing") if span not in self.names]

    @cached_property
    def places(self) -> list[Span]:
        """The 3 of "line 3", and "the third"."""
        return [span for span in self.clause.spans if _is_place(span, self.clause)]

    @cached_property
    def amounts(self) -> list[Span]:
        """Without the number in front of a numbered row."""
        clause = self.clause
        found = [s for s in clause.of_kind("number", "threshold") if s not in self.places]
        numbered = found[1:] and not found[0].start and clause.tokens[1].text in ".)、"
        return found[1:] if numbered else found

    @cached_property
    def loose(self) -> list[Token]:
        """The words that no edit or list explains."""
        clause = self.clause
        idle = (k for k in clause.keywords if k.tag in _IDLE or k.group in _IDLE)
        taken = positions(clause.spans).union(*(range(k.start, k.end) for k in idle))
        taken -= {k.start for k in clause.keywords if k.tag == "edit.anew"}
        return [t for at, t in enumerate(clause.tokens) if not (at in taken or t.is_mark)]

    def role(self, span: Span) -> str | None:
        keywords = (k for k in self.clause.keywords if k.group == "role")
        return next((k.name for k in keywords if self.clause.follows(k.tag, span.start)), None)

    def placed(self, spans: list[Span], tool: Tool) -> Request:
        """A call with these entities. In "Wuxi to Suzhou" the first gets the role that is left."""
        include: dict[str, tuple[str, ...]] = {}
        roles: dict[str, str] = {}
        filters = (*tool.filters, *tool.needs)
        said = [self.role(span) for span in spans]
        for span, role in zip(spans, said, strict=True):
            name = span.dimension or self.clause.main
            able = [each for each, of in tool.roles.items() if of == name]
            if role not in able and name not in filters:
                free = [each for each in able if each not in (*said, *roles)]
                paired = sum(other.dimension == name for other in spans) > 1
                role = free[0] if free and paired else None
            if role in able and role not in roles:
                roles[role] = span.keys[0]
            elif name in filters and name not in include:
                include[name] = span.keys[:1]
            else:
                raise BadItem("unplaced", span.text)
        return Request(tool=tool.name, include=include, roles=roles)

    def with_amount(self, line: Request, amount: Span, tool: Tool) -> Request:
        unit = amount.unit if amount.unit in self.clause.scanner.lexicon.own_units else None
        wrong = unit if tool.amount == "price" else amount.unit == "money"
        if wrong or amount.unit in _NO_AMOUNTS or amount.upper:
            raise BadItem("unplaced", amount.text)
        return line.but(quantity=amount.value, unit=unit)


def direction(amount: Span, clause: Clause) -> int:
    """1 for "10 more", -1 for "cut it by 10", and 0 for "cut it to 10"."""
    if clause.follows("edit.to", amount.start) or amount.op == "<=":
        return 0
    if clause.has("edit.less", "edit.take"):
        return -1
    joins = {k.start for k in clause.keywords if k.tag == "link.list"}
    also = any(k.tag == "edit.also" and k.start not in joins for k in clause.keywords)
    return clause.has("edit.more") or (also and not clause.has("edit.set"))


def shifted(span: Span, by: int) -> Span:
    return span.but(start=span.start + by, end=span.end + by)


def rows_of(message: Clause) -> list[Item]:
    starts = [at for at, token in enumerate(message.tokens) if token.gap == "\n"]
    return _cut(message, starts)


def items_of(sentence: Clause) -> list[Item]:
    """Each has at most one name and one amount, in either order."""
    return _cut(sentence, [*_starts(sentence)])


def _cut(message: Clause, starts: list[int]) -> list[Item]:
    bounds = pairwise([0, *starts, len(message.tokens)])
    return [Item(message.part(start, end), start) for start, end in bounds]


def _starts(clause: Clause) -> Iterator[int]:
    whole = Item(clause, 0)
    cores = sorted([*whole.names, *whole.places, *whole.amounts], key=lambda span: span.start)
    is_amount = [span in whole.amounts for span in cores]
    taken = positions(clause.spans)
    breaks = {k.start for k in clause.keywords if k.tag in ("link.list", "link.clause")}
    breaks |= {at for at, t in enumerate(clause.tokens) if t.text in ";.。" and at not in taken}
    cuts = [min(breaks.intersection(range(a.end, b.start)), default=0) for a, b in pairwise(cores)]
    held = is_amount[:1]
    for at, cut in enumerate(cuts, start=1):
        # A comma may stand inside an item, as in "soda, 24", unless the 24 has a name after it.
        paired = is_amount[at + 1 : at + 2] == [not is_amount[at]] and not cuts[at]
        apart = cut and (paired or clause.tokens[cut].text != ",")
        swapped = not cut and not is_amount[at] and clause.has("edit.swap")
        if apart or (is_amount[at] in held and not swapped):
            yield cut or cores[at].start
            held = []
        held.append(is_amount[at])


def _is_place(span: Span, clause: Clause) -> bool:
    after_word = any(k.tag == "edit.line" and k.end == span.start for k in clause.keywords)
    # In "change the soda line 40" the word belongs to the name.
    named = any(each.end == span.start - 1 for each in clause.of_kind("thing"))
    return span.kind == "ordinal" or (span.kind == "number" and after_word and not named)
