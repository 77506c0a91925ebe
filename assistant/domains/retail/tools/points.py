"""Compares the reorder points on record with those that demand and lead times call for."""

import numpy as np

from assistant.kit import MAX_LINES, Refusal, Request, Result, Tool, ToolContext

from .outlook import Outlook
from .phrases import SHELF_FILTERS, about, first_few, keys_of, known, roughly, shelf_name, table

# A computed point moves with each week's sales, so a smaller difference is not worth a change.
TOLERANCE, FEWEST_UNITS = 0.25, 2
_COLUMNS = ("product", "location", "reorder_point", "computed_point", "daily_demand", "lead_days")


def review_points(request: Request, context: ToolContext) -> Result:
    say, subject = context.say, about(request, context)
    outlook = Outlook(request, context, needs_sales=True)
    held, computed = outlook.set_point, outlook.computed_point
    if not (selling := outlook.daily_demand > 0).any():
        raise Refusal(say("points.no_sales", about=subject))
    gap = computed - held
    off = selling & (abs(gap) > np.maximum(TOLERANCE * np.maximum(held, computed), FEWEST_UNITS))
    # An empty shelf sells nothing, so its demand looks lower than it is.
    empty = off & (gap < 0) & (outlook.available <= 0)
    # Points that are too low lose sales, so they come first.
    wrong = sorted(np.flatnonzero(off & ~empty).tolist(), key=lambda i: (gap[i] < 0, -abs(gap[i])))
    judged, unset = selling & ~np.isnan(held) & ~empty, selling & np.isnan(held)

    def item(i: int) -> str:
        name = shelf_name(context, request, outlook.sku[i], outlook.location[i])
        template = "points.item_unset" if unset[i] else "points.item"
        return say(template, name=name, held=known(held[i]), computed=computed[i])

    shown = wrong or np.flatnonzero(selling).tolist()
    verdict = "some" if wrong else "fine" if judged.any() else "computed"
    counts = {"n": len(wrong), "of": int(judged.sum()), "low": sum(bool(gap[i] > 0) for i in wrong)}
    items = first_few(context, map(item, shown), len(shown))
    notes = context.words.sentences(
        say("points.working", percent=100 * TOLERANCE),
        say("points.unset", n=int(unset.sum())) if unset.any() and judged.any() else "",
        say("points.empty", n=int(empty.sum())) if empty.any() else "",
        say("points.unsold", n=int((~selling).sum())) if not selling.all() else "",
        outlook.caveats(projected=False),
        say("points.offer") if wrong else "",
    )
    rows = (
        (
            outlook.sku[i],
            outlook.location[i],
            known(held[i]),
            computed[i],
            roughly(outlook.demand.rate[i]),
            outlook.lead_time[0][i],
        )
        for i in shown
    )
    changes = [
        Request(
            tool="set_reorder_point",
            include={"product": (outlook.sku[i],), "location": (outlook.location[i],)},
            quantity=computed[i],
        )
        for i in wrong
    ]
    return Result(
        text=f"{say(f'points.{verdict}', about=subject, items=items, **counts)}\n{notes}",
        tables=[table(context, "points.title", _COLUMNS, rows, len(shown))],
        keys=keys_of(product=outlook.sku[shown], location=outlook.location[shown]),
        suggestion=Request.of(changes[: MAX_LINES + 1]) if changes else None,
    )


REVIEW_POINTS = Tool(
    "review_points", "Compare reorder points with computed ones", review_points, SHELF_FILTERS
)
