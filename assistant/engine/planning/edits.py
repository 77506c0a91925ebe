"""Reads a change to the last proposal's lines, or to the record that it has become."""

from collections.abc import Callable
from dataclasses import dataclass

from assistant.engine.core.algebra import Keys
from assistant.engine.core.plan import SAY, Plan, Question, Request
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import Tool
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning import questions
from assistant.engine.planning.choices import with_choices
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.items import BadItem, Item, direction, items_of, rows_of
from assistant.engine.planning.lists import about_names
from assistant.engine.planning.readings import SAME

_ADDING = ("edit.more", "edit.also")
_CHANGING = ("edit.set", "edit.less", "edit.drop", "edit.swap")


def edited(message: Clause, focus: Focus, naming: Naming, ask: Callable[[], str]) -> Plan | None:
    """None if the message is no such change, or is one that a plain follow-up can make."""
    last, domain = focus.request, naming.domain
    tool = domain.tool.get(last.tool) if last else None
    if not (isinstance(last, Request) and tool and "lines" in tool.takes) or focus.missed:
        return None
    if (
        last.lines
        and len(numbers := message.of_kind("number")) == 2
        and message.spans[-1] in numbers
    ):
        # In "the tea is 21, not 12" the old quantity says nothing.
        old = (k for k in message.keywords if k.tag == "link.retract" and k.end == numbers[1].start)
        message = next((message.part(0, k.start) for k in old), message)
    items = [
        Item(item.clause, row.start + item.start)
        for row in rows_of(message)
        for item in items_of(row.clause)
    ]
    if any(item.amounts and not (item.names or item.places or item.others) for item in items[1:]):
        return None  # "30, not 20".
    whole = Item(message, 0)
    recorded = (s for s in whole.others if domain.dimension[s.dimension or ""].exact)
    if any(s.keys != last.include.get(s.dimension or "") for s in recorded):
        return None
    if (message.has(*QUESTION_WORDS) and whole.loose) or message.of_kind("period", "compare"):
        return None
    amender = next((t for t in domain.tools if tool.name in (t.amends, t.amends and t.name)), None)
    asked = ask() if whole.loose else SAME
    editing = message.has(*_ADDING, *_CHANGING, "cue.only")
    if asked not in (SAME, amender and amender.name) and not (asked == tool.name and editing):
        return None
    if not (whole.amounts or message.has("edit.drop", "edit.swap", "cue.only", *_ADDING)):
        return None
    resets = message.has("edit.set") and (asked == SAME or not whole.names)
    if focus.made and tool.amount == "change" and resets:
        # "Make it 3" after the yes must not take off 3 more.
        return Plan(question=Question(text=naming.words.say("lines.made")))
    alone = tool.amount and not (last.lines or message.has("edit.also"))
    if alone or with_choices(last, tool, message) != last:
        return None  # "Add 3" and "3 more are broken" may each be a change of their own.
    editor = _Editor(message, last, tool, naming)
    try:
        if focus.made:
            return editor.of_record(items, focus, amender, anew=asked == tool.name)
        return editor.of_proposal(items, anew=asked == tool.name)
    except BadItem as bad:
        text = naming.words.say(f"lines.{bad.why}", words=bad.words)
        return Plan(question=Question(text=text, draft=None if focus.made else last))


@dataclass(frozen=True)
class _Editor:
    message: Clause
    last: Request
    tool: Tool
    naming: Naming

    def of_proposal(self, items: list[Item], anew: bool) -> Plan | None:
        whole, lines = Item(self.message, 0), self.last.each()
        adding = self.message.has(*_ADDING)
        if not (whole.names or whole.places or whole.amounts) and not self._picks(whole, lines):
            return None  # "Make it Wuxi instead".
        if not (self.last.lines or adding or items[1:] or self.message.has("edit.less")):
            return None  # "Make it 12".
        if anew and not adding and whole.others:
            return None
        # A dropped line keeps its place for now, so that "line 3" means the line that was shown.
        slots: list[Request | None] = [*lines]
        for item, verb in zip(items, _verbs(items), strict=True):
            if question := self._apply(item, verb, slots):
                return question
        if not (kept := [line for line in slots if line]):
            return Plan(steps=(Request(tool=SAY, text="dropped"),))
        return questions.completed(Request.of(kept), self.naming)

    def of_record(
        self, items: list[Item], focus: Focus, amender: Tool | None, anew: bool
    ) -> Plan | None:
        """After the yes, "make it 12" amends what was made, and never makes a second one."""
        whole, dimensions = Item(self.message, 0), self.naming.domain.dimension
        numbers: Keys = {n: tuple(keys) for n, keys in focus.keys.items() if dimensions[n].exact}
        corrects = self.message.has("cue.correction") and not (whole.names or whole.others)
        changing = corrects or self.message.has(*_CHANGING)
        known = {key for keys in focus.keys.values() for key in keys}
        elsewhere = any(known.isdisjoint(span.keys) for span in whole.others)
        if not numbers or not (changing or (amender and not anew and not elsewhere)):
            return None
        if not amender or (elsewhere and not whole.amounts) or self.message.has("edit.swap"):
            raise BadItem("made")
        if not (whole.amounts or whole.names or whole.places):
            return None  # "Cancel that order".
        only = {name: keys for name, keys in numbers.items() if not keys[1:]}
        lines, made = [], self.last.each()
        for item, verb in zip(items, _verbs(items), strict=True):
            found = self._matching(item, [*made])
            line, named = Request(tool=amender.name, include=only), [*item.names, *item.others]
            if found[1:] and not (item.names or item.places):
                raise self._which(found)
            if len(found) == 1 and not (verb.has(*_ADDING) and _is_unsure(item)):
                line = line.but(include=made[found[0]].include | line.include)
            elif not (only or found):
                raise BadItem("which_record", self.naming.words.join(max(numbers.values())[:8]))
            elif question := about_names(named, item, self.message, self.naming):
                return Plan(question=question)
            else:
                line = line.overlaid(item.placed(named, amender))
            if item.amounts:
                line = item.with_amount(line, item.amounts[0], amender)
                sign = _sign(verb)
                lines.append(line.but(quantity=(sign or 1) * (line.quantity or 0), adds=bool(sign)))
            elif verb.has("edit.drop"):
                lines.append(line.but(quantity=0))
            else:
                raise BadItem("how_many", item.clause.text)
        return Plan(steps=(Request.of(lines),))

    def _apply(self, item: Item, verb: Clause, slots: list[Request | None]) -> Plan | None:
        """Changes `slots`, or returns what must be asked first."""
        adding, swapping = verb.has(*_ADDING), item.clause.has("edit.swap") and item.names[1:]
        found = [] if adding and _is_unsure(item) else self._matching(item, slots)
        if not (item.amounts or swapping) and (verb.has("edit.drop", "cue.only") or not adding):
            if not found:
                raise BadItem("absent", item.clause.text)
            if not verb.has("edit.drop", "cue.only"):
                raise BadItem("how_many", item.clause.text)
            keeps = not verb.has("edit.drop")
            slots[:] = [line if (at in found) == keeps else None for at, line in enumerate(slots)]
            return None
        if found[1:] and not item.clause.has("cue.each", "cue.all"):
            raise self._which(found)
        if swapping or not found:
            on_it = {key for at in found for key in _keys(slots[at], self.message.main)}
            new = [*(s for s in item.names if on_it.isdisjoint(s.keys)), *item.others]
            if question := about_names(new, item, self.message, self.naming):
                return Plan(question=question)
            if not found and (swapping or item.places or not new or verb.has(*_CHANGING[1:])):
                raise BadItem("absent", item.clause.text)
            if not found:
                slots.append(self._shared(slots))
                found = [len(slots) - 1]
            for at in found:
                slots[at] = self._for_another(slots[at] or self.last).overlaid(
                    item.placed(new, self.tool)
                )
        for at in found if item.amounts else ():
            self._resize(item, _sign(verb), slots, at)
        return None

    def _resize(self, item: Item, sign: int, slots: list[Request | None], at: int) -> None:
        old = slots[at] or self.last
        new = item.with_amount(old, item.amounts[0], self.tool)
        if sign and old.quantity is None:
            new = new.but(adds=bool(self.tool.amends))
        elif sign and old.unit == new.unit:
            new = new.but(quantity=round((old.quantity or 0) + sign * (new.quantity or 0), 6))
        elif sign > 0:
            slots.append(new)  # Only the tool knows how many units a case holds.
            return
        elif sign:
            raise BadItem("how_many", item.clause.text)
        else:
            new = new.but(adds=False)
        slots[at] = new if new.quantity or self.tool.keeps_zero else None

    def _shared(self, slots: list[Request | None]) -> Request:
        """What a new line takes over: all that the others share, such as where they go."""
        lines = [line for line in slots if line] or self.last.each()
        return self._for_another(Request.of([*lines, lines[0]]).but(lines=()))

    def _for_another(self, line: Request) -> Request:
        """Without the product's supplier, unless the whole proposal names that."""
        own = [n for n in line.include if self.message.family(n) == self.message.main]
        kept = {n: k for n, k in line.include.items() if n not in own or n in self.last.include}
        return line.but(include=kept)

    def _matching(self, item: Item, slots: list[Request | None]) -> list[int]:
        found = [at for at, line in enumerate(slots) if line]
        for span in item.places:
            place = int(span.value or 0)
            found = [at for at in found if at == (place - 1 if place > 0 else len(slots) - 1)]
        if item.names:
            names = {key for span in item.names if span.match != "near" for key in span.keys}
            found = [at for at in found if _keys(slots[at], item.clause.main) & names]
        for span in item.others:
            found = [at for at in found if _holds(slots[at], span, item.role(span))]
        return found

    def _which(self, found: list[int]) -> BadItem:
        return BadItem("which", self.naming.words.join(str(at + 1) for at in found[:8]))

    def _picks(self, whole: Item, lines: list[Request]) -> bool:
        """Whether "drop the Wuxi ones" names some of the lines, and not all."""
        return 0 < len(self._matching(whole, [*lines])) < len(lines)


def _verbs(items: list[Item]) -> list[Clause]:
    """The item whose words say what to do with each: in "drop A and B", the first."""
    tags = ("edit.more", "edit.to", "cue.only", *_CHANGING)
    worded = [item.clause for item in items if item.clause.has(*tags)]
    verbs = worded[:1] or [items[0].clause]
    for item in items:
        own = item.clause in worded or (item.amounts and verbs[-1].has("edit.drop"))
        verbs.append(item.clause if own or not worded else verbs[-1])
    return verbs[1:]


def _sign(verb: Clause) -> int:
    lead = Item(verb, 0).amounts
    return direction(lead[0], verb) if lead else 0


def _is_unsure(item: Item) -> bool:
    return any(span.keys[1:] for span in item.names)


def _keys(line: Request | None, dimension: str) -> set[str]:
    return {*line.include.get(dimension, ())} if line else set()


def _holds(line: Request | None, span: Span, role: str | None) -> bool:
    roles = line.roles if line else {}
    held = {roles[role]} if role in roles else _keys(line, span.dimension or "") | {*roles.values()}
    return span.match != "near" and not held.isdisjoint(span.keys)
