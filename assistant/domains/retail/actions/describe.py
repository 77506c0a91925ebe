"""Words a draft: what moves, which way, what it is worth, and the stock before and after."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from assistant.kit import Request, Result, ToolContext

from ..facts import ADJUST
from .entries import AMEND, COUNT, UNDO, Draft, Entry
from .listing import amendments, lines_sentence, lines_table, new_orders, unit_costs
from .orders import tidy
from .requests import case_pack
from .setters import describe_settings
from .shelves import has_stock, read_levels

Stage = Literal["preview", "done"]
# Beyond these, the table alone has the detail.
_SHELVES_IN_TEXT = 2
_PLACES_IN_TEXT = 3
_NUMBERS_IN_TEXT = 12
_COLUMNS = ("on_hand_before", "on_hand_after", "incoming_before", "incoming_after")


@dataclass(frozen=True)
class Effect:
    """One shelf before and after. The units on hand are None when no stock was imported."""

    sku: str
    location: str
    on_hand: tuple[float, float] | tuple[None, None]
    incoming: tuple[float, float]


def describe(draft: Draft, stage: Stage, request: Request, context: ToolContext) -> Result:
    """Call this before the draft is posted."""
    entries, words = draft.entries, context.words
    if entries[0].detail.setting:
        return describe_settings(draft, stage, context)
    effects = _effects(entries, context)
    text = words.sentences(
        _headline(entries, stage, context),
        _cases(entries, request, context),
        amendments(entries, context)
        if entries[0].kind.endswith(AMEND)
        else lines_sentence(entries, context),
        *new_orders(entries, stage == "done", context),
        _value(entries, context) if stage == "preview" else "",
        *(_stock_sentences(effects, context) if len(effects) <= _SHELVES_IN_TEXT else ()),
        *(draft.notes if stage == "preview" else ()),
    )
    rows = [
        (
            context.name("product", each.sku),
            context.name("location", each.location),
            *each.on_hand,
            *each.incoming,
        )
        for each in effects
    ]
    keys = {
        "product": list(dict.fromkeys(each.sku for each in effects)),
        "location": list(dict.fromkeys(each.location for each in effects)),
    }
    # A new order has no number until it is confirmed.
    for entry in entries:
        if line := entry.detail.new_line if stage == "done" else entry.detail.old_line:
            numbers = keys.setdefault(line.order_type.name, [])
            numbers += [line.number] * (line.number not in numbers)
    tables = [words.table(context.say("action.title"), ("product", "location", *_COLUMNS), rows)]
    if entries[1:] and entries[0].detail.new_line:
        tables.insert(0, lines_table(entries, stage == "done", context))
    return Result(text=text, tables=tables, keys=keys)


def _headline(entries: Sequence[Entry], stage: Stage, context: ToolContext) -> str:
    first, skus = entries[0], {each.sku for each in entries}
    lines = [each.detail.new_line for each in entries if each.detail.new_line]
    units = tidy(sum(each.quantity for each in entries))
    product = context.name("product", first.sku)

    values = {
        "units": units,
        "product": product,
        "goods": context.say("action.goods.one", units=units, product=product)
        if len(skus) == 1
        else context.say("action.goods.many", units=units, count=len(skus)),
        "number": _few([line.number for line in lines], context),
        "count": len({line.number for line in lines}),
        "lines": len(entries),
        "source": _places([line.source for line in lines], context),
        "location": _places(
            [line.location for line in lines] or [e.location for e in entries], context
        ),
    }
    kind, part = first.kind.removeprefix(UNDO), "what" if first.reverses else stage
    if kind.startswith(ADJUST):
        verb = context.say("adjust.verb.more" if first.change > 0 else "adjust.verb.less")
        kind, values = ADJUST, values | {"verb": verb, "reason": context.say(f"ledger.kind.{kind}")}
    several = f"action.{kind}.several.{part}"
    apart = entries[1:] and values["count"] != 1 and context.words.has(several)
    text = context.say(several if apart else f"action.{kind}.{part}", **values)
    return context.say(f"action.undo.{stage}", what=text) if first.reverses else text


def _few(numbers: Sequence[str], context: ToolContext) -> str:
    numbers = [*dict.fromkeys(numbers)]
    return context.words.join(numbers[:_NUMBERS_IN_TEXT] + ["…"] * bool(numbers[_NUMBERS_IN_TEXT:]))


def _places(codes: Sequence[str | None], context: ToolContext) -> str:
    names = [context.name("location", code) for code in dict.fromkeys(codes) if code]
    if len(names) > _PLACES_IN_TEXT:
        return context.say("action.places", count=len(names))
    return context.words.join(names)


def _cases(entries: Sequence[Entry], request: Request, context: ToolContext) -> str:
    if request.unit != "case" or request.quantity is None or request.lines or entries[0].reverses:
        return ""
    pack = case_pack(entries[0].sku, context)
    return context.say("action.cases", cases=abs(request.quantity), pack=pack)


def _value(entries: Sequence[Entry], context: ToolContext) -> str:
    costs, total = unit_costs(entries, context), Decimal(0)
    amends, is_count = (entries[0].kind.endswith(kind) for kind in (AMEND, COUNT))
    for entry in entries:
        if (unit_cost := costs.get(entry.sku)) is None:
            return context.say("action.value.unknown", product=context.name("product", entry.sku))
        units = entry.change if is_count else entry.quantity
        if amends and (new := entry.detail.new_line):
            units = new.outstanding - (old.outstanding if (old := entry.detail.old_line) else 0)
        total += unit_cost * Decimal(str(units))
    if amends and not total:
        return ""
    template = "action.value.change" if is_count or amends else "action.value.goods"
    return context.say(template, value=context.money(total))


def _effects(entries: Sequence[Entry], context: ToolContext) -> list[Effect]:
    added: dict[tuple[str, str], float] = defaultdict(float)
    coming: dict[tuple[str, str], float] = defaultdict(float)
    for entry in entries:
        added[entry.sku, entry.location] += entry.change
        for sign, line in ((-1, entry.detail.old_line), (1, entry.detail.new_line)):
            if line:
                coming[line.sku, line.location] += sign * line.outstanding
    is_known = has_stock(context.connection) or entries[0].kind == COUNT
    effects, (held, due) = [], read_levels(context.connection, added | coming)
    for shelf in added | coming:
        on_hand, incoming = held[shelf], due[shelf]
        effects.append(
            Effect(
                *shelf,
                (on_hand, tidy(on_hand + added[shelf])) if is_known else (None, None),
                (tidy(incoming), tidy(incoming + coming[shelf])),
            )
        )
    return effects


def _stock_sentences(effects: list[Effect], context: ToolContext) -> Iterator[str]:
    is_one_product = len({each.sku for each in effects}) == 1
    for each in effects:
        place = context.name("location", each.location)
        if not is_one_product:
            product = context.name("product", each.sku)
            place = context.say("action.line", product=product, location=place)
        parts = [
            context.say(
                "action.stock.same" if before == after else "action.stock.changed",
                what=context.words.label(name),
                before=before,
                after=after,
            )
            for name, (before, after) in (("on_hand", each.on_hand), ("incoming", each.incoming))
            if before != after or (name == "on_hand" and before is not None)
        ]
        yield context.say("action.stock.at", place=place, figures=context.words.join(parts))
