"""Drafts a change to the stock by an amount. Only a count sets the level."""

from collections.abc import Callable

from assistant.kit import Parameter, Refusal, Request, Result, ToolContext

from ..facts import ADJUST, GAINS, LOSSES, SUPPLIER_RETURN
from .entries import Detail, Draft, Entry
from .orders import tidy
from .requests import named, units
from .shelves import check_available, check_stock_is_known, read_shelf

REASON = Parameter("reason", "Omit if it may be a count", (*LOSSES, SUPPLIER_RETURN, *GAINS))
_OFFERED = ("count", "damage", "expiry", "shrinkage", "found", "customer_return", SUPPLIER_RETURN)
Run = Callable[[Request, ToolContext], Result]


def draft_adjustment(request: Request, context: ToolContext) -> Draft:
    sku, location = named(request, "product", context), named(request, "location", context)
    reason = request.arguments[REASON.name]
    quantity = _units(request, sku, context, may_be_signed=reason not in GAINS)
    check_stock_is_known(context)
    shelf, notes = read_shelf(context.connection, sku, location), []
    if reason == SUPPLIER_RETURN:
        check_available(shelf, quantity, context)
    elif reason in LOSSES and quantity > shelf.on_hand:
        names = {
            "product": context.name("product", sku),
            "location": context.name("location", location),
        }
        raise Refusal(
            context.say("adjust.too_many", on_hand=shelf.on_hand, units=quantity, **names)
        )
    elif reason in LOSSES and quantity > shelf.available:
        # A loss is a fact, so it stands even when it breaks a reservation.
        notes.append(context.say("adjust.reserved", reserved=shelf.reserved))
    entry = Entry(
        kind=f"{ADJUST}.{reason}",
        sku=sku,
        location=location,
        quantity=quantity,
        change=tidy(quantity if reason in GAINS else -quantity),
        # The rest of the shelf has not been counted, so its figure is as old as it was.
        detail=Detail(old_as_of=shelf.as_of, new_as_of=shelf.as_of),
    )
    return Draft([entry], notes)


def asking_why(preview: Run) -> Run:
    """With no reason, the number may be a loss, a gain or the count. Each is a whole message."""

    def run(request: Request, context: ToolContext) -> Result:
        if REASON.name in request.arguments:
            return preview(request, context)
        if request.lines:
            return Result(
                status="clarify",
                text=context.say("adjust.why_lines", n=len(request.lines)),
                options=[context.say(f"ledger.kind.{ADJUST}.{each}") for each in REASON.choices],
                readings=[request.but(arguments={REASON.name: each}) for each in REASON.choices],
            )
        sku, location = named(request, "product", context), named(request, "location", context)
        values = {
            "units": _units(request, sku, context, may_be_signed=True),
            "product": context.name("product", sku),
            "location": context.name("location", location),
        }
        options = [context.say(f"adjust.option.{each}", **values) for each in _OFFERED]
        return Result(status="clarify", text=context.say("adjust.why", **values), options=options)

    return run


def _units(request: Request, sku: str, context: ToolContext, *, may_be_signed: bool) -> float:
    """A loss of 3 may be written as -3."""
    if may_be_signed and request.quantity:
        request = request.but(quantity=abs(request.quantity))
    return units(request, sku, context)
