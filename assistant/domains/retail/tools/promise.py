"""Whether a quantity can be promised to a customer by a date."""

import numpy as np

from assistant.kit import InvalidPlan, Request, Result, Tool, ToolContext

from ..forecasts.demand import Floats
from .outlook import Outlook
from .phrases import about, days_ahead, first_few, keys_of, only, units_asked
from .runout import stock_chart

LOOK_PAST_DAYS = 60


def promise(request: Request, context: ToolContext) -> Result:
    say = context.say
    if (sku := only(request, "product")) is None:
        raise InvalidPlan("promise needs exactly one product")
    end = days_ahead(request, context, default=1).end
    days = (end - context.today).days + 1
    outlook = Outlook(request, context, needs_sales=False)
    if (wanted := units_asked(request, context, outlook.products[sku].case_pack)) is None:
        raise InvalidPlan("promise needs a quantity")

    free = [_free(state.left) for state in outlook.each_day(days + LOOK_PAST_DAYS)]
    now, likely = np.maximum(outlook.available, 0).sum(), free[days - 1]
    safe = _free(outlook.after(days, cautious=True).left)
    due = [
        (line, arrival)
        for line, shelf in zip(outlook.lines, outlook.line_shelf, strict=True)
        if shelf >= 0 and (arrival := line.dependable) and arrival.expected <= end
    ]
    incoming = sum(line.units for line, _ in due)
    if now >= wanted:
        verdict = "now" if safe >= wanted else "reserve"
    elif likely >= wanted:
        verdict = "safe" if safe >= wanted else "risky"
    else:
        verdict = "hold_back" if now + incoming >= wanted else "no"

    figures = {"now": now, "likely": likely, "safe": safe, "incoming": incoming, "date": end}
    subject = about(request, context)
    sentences = [
        say(f"promise.{verdict}", wanted=wanted, short=wanted - likely, about=subject, **figures),
        say("promise.working" if outlook.has_sales else "promise.working_unsold", **figures),
    ]
    if due and now < wanted:
        items = (
            say("promise.delivery", number=line.number, date=when.expected, latest=when.latest)
            for line, when in due
        )
        sentences.append(say("promise.depends", items=first_few(context, items, len(due))))
    later = next((n for n in range(days, len(free)) if free[n] >= wanted), None)
    if verdict in ("no", "hold_back") and later is not None:
        sentences.append(say("promise.later", date=outlook.day(later)))
    if len(outlook) > 1:
        sentences.append(say("promise.pooled", n=len(outlook)))
    return Result(
        text=context.words.sentences(*sentences, outlook.caveats()),
        chart=stock_chart(outlook, days),
        keys=keys_of(product=[sku]),
    )


def _free(left: Floats) -> int:
    return int(np.maximum(left, 0).sum().round(6))


PROMISE = Tool(
    "promise",
    "Whether a quantity of one product can be promised to a customer by a date (default: today)",
    promise,
    filters=("product", "location", "region", "kind"),
    takes=("quantity",),
    period="future",
    needs=("product", "quantity"),
)
