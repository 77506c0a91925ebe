"""Drafts and words a new reorder point, price or cost, or the end of a product."""

from collections.abc import Sequence
from decimal import Decimal

from sqlalchemy import func, select

from assistant.kit import MONEY_PLACES, InvalidPlan, Refusal, Request, Result, ToolContext

from ..facts import incoming
from ..tables import products, stock
from .entries import Detail, Draft, Entry
from .requests import named, units
from .settings import Field, Setting
from .shelves import at_shelf, read_levels, read_shelf

MONEY: dict[str, Field] = {"price": "unit_price", "cost": "unit_cost"}
_MOST_MONEY = 100_000_000
# A price that moves by this factor or more may have a slipped decimal point.
_SURPRISING = 3


def draft_reorder_point(request: Request, context: ToolContext) -> Draft:
    sku, location = named(request, "product", context), named(request, "location", context)
    connection = context.connection
    if (request.quantity or 0) < 0:
        raise Refusal(context.say("setting.negative"))
    if connection.scalar(select(stock.c.sku).where(at_shelf(sku, location))) is None:
        raise Refusal(context.say("setting.not_stocked", name=_name(sku, location, context)))
    point = units(request, sku, context, may_be_zero=True)
    entry = _entry(request, Setting(field="reorder_point", new=str(point)), context, location)
    _, incoming = read_levels(connection, [(sku, location)])
    position = read_shelf(connection, sku, location).available + incoming[sku, location]
    note = context.say("setting.reorders", name=_name(sku, location, context), units=position)
    return Draft([entry], [note] if position <= point else [])


def draft_money(field: Field, request: Request, context: ToolContext) -> Draft:
    if request.quantity is None:
        raise InvalidPlan(f"{request.tool} needs a quantity: the new amount")
    if request.unit or not 0 <= request.quantity <= _MOST_MONEY:
        raise Refusal(context.say("setting.bad_amount", most=_MOST_MONEY))
    new = round(Decimal(str(request.quantity)), MONEY_PLACES)
    entry = _entry(request, Setting(field=field, new=str(new)), context)
    query = select(products.c.unit_price, products.c.unit_cost).where(products.c.sku == entry.sku)
    before = context.connection.execute(query).one()._asdict()
    price, cost = (before | {field: new}).values()
    notes = []
    if price and cost is not None:
        margin = round(100 * (price - cost) / price, 1)
        figures = {"price": context.money(price), "cost": context.money(cost), "margin": margin}
        notes.append(context.say("setting.loss" if price < cost else "setting.margin", **figures))
    if (old := before[field]) and not old / _SURPRISING < new < old * _SURPRISING:
        notes.append(context.say("setting.surprising"))
    return Draft([entry], notes)


def draft_discontinuation(request: Request, context: ToolContext) -> Draft:
    entry = _entry(request, Setting(field="discontinued", new="yes"), context)
    held, coming = (
        context.connection.scalar(select(func.sum(column)).where(sku == entry.sku)) or 0
        for column, sku in ((stock.c.on_hand, stock.c.sku), (incoming.c.units, incoming.c.sku))
    )
    return Draft([entry], [context.say("setting.left", on_hand=held, incoming=coming)])


def describe_settings(draft: Draft, stage: str, context: ToolContext) -> Result:
    changes = [(each, each.detail.setting) for each in draft.entries if each.detail.setting]
    (first, setting), words = changes[0], context.words
    if len(changes) == 1:
        name = _name(first.sku, first.location, context)
        what = context.say("setting.one", name=name, change=setting.said(context))
    else:
        what = context.say("setting.many", what=words.label(setting.field), n=len(changes))
    text = context.say(f"setting.{'undo_' * bool(first.reverses)}{stage}", what=what)
    notes: Sequence[str] = draft.notes if stage == "preview" and len(changes) == 1 else ()
    rows = [(_name(e.sku, e.location, context), *own.shown(context)) for e, own in changes]
    table = words.table(
        words.label(setting.field), ("product", "value_before", "value_after"), rows
    )
    keys = {"product": [*dict.fromkeys(each.sku for each in draft.entries)]}
    if first.location:
        keys["location"] = [*dict.fromkeys(each.location for each in draft.entries)]
    return Result(text=words.sentences(text, *notes), tables=[table], keys=keys)


def _entry(request: Request, setting: Setting, context: ToolContext, location: str = "") -> Entry:
    sku = named(request, "product", context)
    old = setting.read(context.connection, sku, location)
    if old == setting.typed(setting.new):
        values = {"what": context.words.label(setting.field), "value": setting.shown(context)[1]}
        raise Refusal(context.say("setting.same", name=_name(sku, location, context), **values))
    detail = Detail(setting=setting.but(old=None if old is None else str(old)))
    return Entry(kind=request.tool, sku=sku, location=location, quantity=0, change=0, detail=detail)


def _name(sku: str, location: str, context: ToolContext) -> str:
    product = context.name("product", sku)
    if not location:
        return product
    return context.say("action.line", product=product, location=context.name("location", location))
