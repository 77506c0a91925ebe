"""Drafts the correction that a count calls for."""

from assistant.kit import Request, ToolContext

from .entries import COUNT, Detail, Draft, Entry
from .orders import tidy
from .requests import named, units
from .shelves import read_shelf


def draft_count(request: Request, context: ToolContext) -> Draft:
    sku, location = named(request, "product", context), named(request, "location", context)
    counted = units(request, sku, context, may_be_zero=True)
    shelf = read_shelf(context.connection, sku, location)
    entry = Entry(
        kind=COUNT,
        sku=sku,
        location=location,
        quantity=counted,
        change=tidy(counted - shelf.on_hand),
        detail=Detail(old_as_of=shelf.as_of, new_as_of=context.today),
    )
    # A count is a fact, so it stands even when it breaks a reservation.
    if counted < shelf.reserved:
        return Draft([entry], [context.say("action.note.reserved", reserved=shelf.reserved)])
    return Draft([entry])
