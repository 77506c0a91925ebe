"""Reads a message of several items as one call with lines.

The scorer reads the message with one item left in, which tells the tool and what the lines share.
Code then reads every item, and a word or a name that has no place is a fault of its line.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from assistant.engine.core.plan import MAX_LINES, Plan, Question, Request
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import Tool
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning import questions
from assistant.engine.planning.choices import fits_amount, with_choices
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.items import BadItem, Item, direction, items_of, rows_of, shifted
from assistant.engine.planning.readings import SAME

_MOST_FAULTS = 3


@dataclass(frozen=True)
class Listing:
    message: Clause
    # What the scorer reads.
    frame: Clause
    # Each item, with the entities that are its own and not the whole message's.
    items: Sequence[tuple[Item, list[Span]]]
    pasted: bool = False

    def plan(self, framed: Plan, naming: Naming, ask_of: Callable[[Clause], str]) -> Plan | None:
        """The frame's plan with the lines put in, or None if that is no change by lines."""
        asked, tools = framed.question, naming.domain.tool
        steps = [*filter(None, [asked.draft]), *asked.readings] if asked else framed.steps
        calls = [s for s in steps if isinstance(s, Request) and s.tool in tools]
        calls = [call for call in calls if "lines" in tools[call.tool].takes]
        if asked and asked.about is not None:
            return framed
        heading = Item(self.frame, 0)
        unworded = self.pasted and not heading.loose
        sure = calls and not (asked and asked.readings) and not unworded
        if not (sure or calls or unworded) or (not sure and self.frame.has("question.word")):
            return None
        if len(self.items) > MAX_LINES:
            return Plan(question=Question(text=naming.words.say("lines.too_many", most=MAX_LINES)))
        if sure:
            found = self._with_lines(calls[0], naming, ask_of)
            return found if isinstance(found, Plan) else questions.completed(found, naming)
        if unworded:
            plain = (t for t in tools.values() if t.needs and t.amount in (None, "count", "change"))
            calls = [*filter(None, (_placed(heading, tool) for tool in plain))]
        outcomes = [self._with_lines(call, naming, ask_of) for call in calls]
        readings = tuple(each for each in outcomes if isinstance(each, Request))
        if not readings:
            return next((each for each in outcomes if isinstance(each, Plan)), None)
        text = naming.words.say("lines.what_for", n=len(self.items))
        options = tuple(naming.words.label(each.tool) for each in readings)
        return Plan(question=Question(text=text, options=options, readings=readings))

    def _with_lines(
        self, call: Request, naming: Naming, ask_of: Callable[[Clause], str]
    ) -> Request | Plan:
        tool, say = naming.domain.tool[call.tool], naming.words.say
        lines, faults, framed = [], [], {token.stem for token in self.frame.tokens}
        for at, (item, own) in enumerate(self.items, start=1):
            try:
                if not framed.issuperset(token.stem for token in item.loose):
                    if self.pasted or item.clause.unknown or not item.names:
                        raise BadItem("unplaced" if item.names else "no_name", as_typed(item.loose))
                    # "Found 4 jam" is no line of a write-off.
                    chosen = with_choices(call, tool, item.clause) == call
                    if not chosen or ask_of(item.clause) not in (tool.name, SAME):
                        raise BadItem("other_change")
                lines.append(self._line(item, own, call, tool))
                alone = item.clause.with_spans([*item.clause.of_kind("thing"), *item.amounts])
                if not fits_amount(tool, lines[-1].quantity, alone, naming.domain):
                    raise BadItem("other_change")
            except BadItem as bad:
                thing = naming.words.label(self.message.main)
                why = say(f"lines.{bad.why}", words=bad.words, thing=thing)
                faults.append(say("lines.bad", line=at, text=_shown(item), why=why))
        if faults:
            more = [say("lines.more", n=len(faults) - _MOST_FAULTS)] * (len(faults) > _MOST_FAULTS)
            text = "\n".join([*faults[:_MOST_FAULTS], *more, say("lines.unchanged")])
            return Plan(question=Question(text=text))
        for at, (item, own) in enumerate(self.items, start=1):
            if question := about_names([*item.names, *own], item, self.message, naming):
                text = say("lines.bad", line=at, text=_shown(item), why=question.text)
                return Plan(question=question.but(text=text))
        if not self.pasted:
            # What the first item names is not shared if a later one names its own.
            lines[0] = call.overlaid(lines[0])
            own_names = {name for line in lines[1:] for name in (*line.include, *line.roles)}
            call = call.but(
                include={n: k for n, k in call.include.items() if n not in own_names},
                roles={n: k for n, k in call.roles.items() if n not in own_names},
            )
        return Request.of([call.overlaid(line) for line in lines])

    def _line(self, item: Item, own: list[Span], call: Request, tool: Tool) -> Request:
        amounts = item.amounts or ([] if self.pasted else _for_each(self.message))
        if unknown := next((span for span in (*item.names, *own) if not span.keys), None):
            raise BadItem("unknown", unknown.text)
        if len(amounts) != 1:
            raise BadItem("no_quantity")
        if not (item.names or own):
            raise BadItem("no_name")
        stray = [s for s in item.clause.spans if s.kind in ("period", "ordinal", "compare")]
        if stray := [s for s in stray if s.text not in [f.text for f in self.frame.spans]]:
            raise BadItem("unplaced", stray[0].text)
        line = item.with_amount(item.placed([*item.names, *own], tool), amounts[0], tool)
        if not item.names:
            main = self.message.main
            line = line.but(include={main: call.include.get(main, ())} | line.include)
        if not tool.amends:
            return line
        # "Add 5 tea and 6 soda" has one verb for both.
        inherited = (-1 if (call.quantity or 0) < 0 else 1) * call.adds
        worded = item.clause.has("edit.set", "edit.to", "edit.more", "edit.less", "edit.drop")
        sign = direction(amounts[0], item.clause) if worded else inherited
        return line.but(quantity=sign * (line.quantity or 0), adds=True) if sign else line


def listing_of(message: Clause) -> Listing | None:
    return _pasted(message) or _sentence(message)


def about_names(spans: list[Span], item: Item, message: Clause, naming: Naming) -> Question | None:
    """The question about the first name that is not sure. Its answer plans the message again."""
    for span in (each for each in spans if each.match == "near" or len(each.keys) != 1):
        return questions.about_span(shifted(span, item.start), message, naming, may_take_all=False)
    return None


def _pasted(message: Clause) -> Listing | None:
    """Rows before and after the items are the heading. One between them may name a new place."""
    rows = rows_of(message)
    listed = [at for at, row in enumerate(rows) if row.names or (at and row.amounts)]
    if len(listed) < 2 or not any(rows[at].names and rows[at].amounts for at in listed):
        return None
    first, last = listed[0], listed[-1]
    if not first and (rows[0].loose or len(items_of(rows[0].clause)) > 1):
        return None  # A sentence that runs on to the next row.
    items, section = [], list[Span]()
    for row in rows[first : last + 1]:
        if row.others and not (row.names or row.amounts or row.loose):
            section = [shifted(span, row.start) for span in row.others]
        else:
            named = {span.dimension for span in row.others}
            moved = (shifted(span, -row.start) for span in section)
            items.append((row, [*row.others, *(s for s in moved if s.dimension not in named)]))
    sample = next(row for row, _ in items if row.names and row.amounts)
    amount, name = (_places(sample, [each]) for each in (sample.amounts[0], sample.names[0]))
    heading = (row for row in rows[:first] if row.loose or row.clause.spans)
    end = rows[last].start + len(rows[last].clause.tokens)
    kept = [row.start + at for row in heading for at in range(len(row.clause.tokens))]
    frame = _keeping(message, [*kept, *amount, *name, *range(end, len(message.tokens))])
    return Listing(message, frame, items, pasted=True)


def _sentence(message: Clause) -> Listing | None:
    whole = Item(message, 0)
    if not whole.names or not (whole.amounts[1:] or (whole.names[1:] and _for_each(message))):
        return None
    first, *rest = items = items_of(message)
    slots = Counter((s.dimension, item.role(s)) for item in items for s in item.others)
    own = [[s for s in item.others if slots[s.dimension, item.role(s)] > 1] for item in rest]
    # "40, sorry, 60" and "we ordered 40 and got 30" have two numbers, and one line.
    real = (
        item.names or spans or item.clause.unknown or _is_joined(item)
        for item, spans in zip(rest, own, strict=True)
    )
    corrects = (item.clause.has("link.retract", "cue.correction") for item in rest)
    corrected = any(corrects) and not first.clause.has("edit.set")
    if corrected or not (rest and first.names and all(real)):
        return None
    kept = [*range(len(first.clause.tokens))]
    if not first.amounts:
        kept += _places(whole, _for_each(message))
    for item, spans in zip(rest, own, strict=True):
        cores = [*item.names, *item.amounts]
        end = max(_places(item, cores), default=0) + 1 if item is rest[-1] else len(message.tokens)
        shared = [s for s in item.others if s not in spans]
        tail = range(end, item.start + len(item.clause.tokens))
        kept += sorted({*_places(item, shared, True), *tail} - {*_places(item, spans, True)})
    each = {at for k in message.keywords if k.tag == "cue.each" for at in range(k.start, k.end)}
    frame = _keeping(message, [at for at in kept if at not in each])
    return Listing(message, frame, [(first, []), *zip(rest, own, strict=True)])


def _is_joined(item: Item) -> bool:
    """True of "and 48"."""
    words = item.clause.tokens[: item.amounts[0].start] if item.amounts else []
    return [token.text for token in words if not token.is_mark] in (["and"], ["和"])


def _for_each(message: Clause) -> list[Span]:
    """The one amount of "10 each of A and B"."""
    amounts = Item(message, 0).amounts
    return amounts if len(amounts) == 1 and message.has("cue.each") else []


def _places(item: Item, spans: list[Span], led: bool = False) -> list[int]:
    """The spans' tokens in the message, with a unit after them or else the words that lead in."""
    found = {at for span in spans for at in range(span.start, span.end)}
    for k in sorted(item.clause.keywords, key=lambda keyword: -keyword.start):
        leads = (k.group == "role" or k.tag == "link.filler") and k.end in found
        if leads if led else k.group == "unit" and any(k.start == span.end for span in spans):
            found.update(range(k.start, k.end))
    return [item.start + at for at in sorted(found)]


def _keeping(message: Clause, kept: list[int]) -> Clause:
    """The message with only these tokens. Its item is taken as sure, and checked with the rest."""
    moved = {old: new for new, old in enumerate(kept)}
    names, spans = {span.start for span in Item(message, 0).names}, []
    for span in (each for each in message.spans if each.start in moved):
        sure = span.but(match="full", dimension=message.main, keys=span.keys[:1] or ("",))
        spans.append(shifted(sure if span.start in names else span, moved[span.start] - span.start))
    spans.sort(key=lambda span: span.start)
    return replace(message, tokens=[message.tokens[at] for at in kept], spans=spans)


def _placed(heading: Item, tool: Tool) -> Request | None:
    try:
        return heading.placed(heading.others, tool) if "lines" in tool.takes else None
    except BadItem:
        return None


def _shown(item: Item) -> str:
    joined = (k.end for k in item.clause.keywords if k.tag == "link.list" and not k.start)
    return item.clause.part(next(joined, 0), len(item.clause.tokens)).text[:80]
