"""Who can spare a product, and the transfers that would cover shortages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from assistant.kit import MAX_LINES, Request, Result, Tool, ToolContext

from ..forecasts.replenishment import COVER_DAYS, Move
from .balance import Balance
from .outlook import Outlook
from .phrases import SHELF_FILTERS, about, first_few, keys_of, known, only, table, units_asked


def spare(request: Request, context: ToolContext) -> Result:
    balance = Balance(request, context)
    sku = only(request, "product")
    result = _donors(request, balance, sku) if sku else _plan(request, balance)
    outlook = balance.outlook
    rule = context.say(
        "spare.working" if outlook.has_sales else "spare.working_unsold", days=COVER_DAYS
    )
    return result.but(text=f"{result.text}\n{context.words.sentences(rule, outlook.caveats())}")


def _donors(request: Request, balance: Balance, sku: str) -> Result:
    outlook, context, destination = balance.outlook, balance.outlook.context, balance.destination
    say, product = context.say, context.name("product", sku)
    asked = units_asked(request, context, outlook.products[sku].case_pack)
    donors = [int(i) for i in np.argsort(-balance.spare, kind="stable") if balance.spare[i] > 0]
    if not donors:
        text = say("spare.nobody", product=product, about=about(balance.asked_of, context))
        return Result(text=text, keys=keys_of(product=[sku]))

    receivers = np.flatnonzero(balance.receivers) if destination else balance.shortages
    receiver = int(receivers[0]) if len(receivers) else None
    need = asked or (0 if receiver is None else _need(balance, receiver))
    moves = [] if receiver is None else list(balance.moves({receiver: need}))
    if moves:
        donors.sort(key=lambda shelf: shelf != moves[0].donor)

    def place(shelf: int) -> str:
        return context.name("location", outlook.location[shelf])

    items = (say("spare.item", name=place(i), units=balance.spare[i]) for i in donors)
    total = balance.spare.sum()
    offer = say(
        "spare.offer", product=product, units=total, items=first_few(context, items, len(donors))
    )
    suggestion = None
    if moves:
        suggestion = _transfer(outlook, moves[0])
        sentences = [_move(outlook, moves[0]), offer if len(donors) > 1 else ""]
        if moves[0].units < need <= total:
            sentences.append(say("spare.several", need=need, n=len(moves)))
    else:
        sentences = [offer]
        if destination:
            reason = "spare.not_stocked" if receiver is None else "spare.not_short"
            sentences.append(say(reason, location=context.name("location", destination)))
            suggestion = Request(
                tool="create_transfer",
                include={"product": (sku,)},
                roles={"from": outlook.location[donors[0]], "to": destination},
                quantity=min(asked, float(balance.spare[donors[0]])) if asked else None,
            )
    if need > total:
        sentences.append(say("spare.not_enough", need=need, short=need - total))

    def row(i: int) -> Sequence[object]:
        units = balance.spare[i]
        figures = (outlook.available[i], known(outlook.point[i]))
        return outlook.location[i], units, *figures, outlook.cover(i), outlook.cover(i, -units)

    columns = ("location", "can_spare", "available", "reorder_point", "days_of_cover", "cover_left")
    return Result(
        text=context.words.sentences(*sentences),
        tables=[table(context, "spare.title", columns, map(row, donors), len(donors))],
        keys=keys_of(location=outlook.location[donors], product=[sku]),
        suggestion=suggestion,
    )


def _need(balance: Balance, shelf: int) -> float:
    """Someone who asks wants a low shelf filled now, even if a delivery is on its way."""
    outlook = balance.outlook
    gap = np.floor(outlook.point[shelf] - outlook.available[shelf]) + 1
    return float(np.fmax(balance.need[shelf], gap))


def _plan(request: Request, balance: Balance) -> Result:
    outlook, context = balance.outlook, balance.outlook.context
    say, destination = context.say, balance.destination
    named = {"location": (destination,)} if destination else {}
    subject = about(request.but(include=request.include | named), context)
    needs = {i: float(balance.need[i]) for i in balance.shortages.tolist()}
    urgency = {shelf: rank for rank, shelf in enumerate(needs)}
    moves = sorted(balance.moves(needs), key=lambda move: urgency[move.receiver])
    if not moves:
        template = "spare.plan_impossible" if needs else "spare.plan_needless"
        return Result(text=say(template, about=subject, n=len(needs)))

    units = sum(move.units for move in moves)
    unmet = sum(needs.values()) - units
    helped = len({move.receiver for move in moves})
    columns = ("product", "from", "to", "quantity", "from_cover", "from_cover_after")
    columns_to = ("to_cover", "to_cover_after")
    return Result(
        text=context.words.sentences(
            say("spare.plan", n=len(moves), units=units, helped=helped, about=subject),
            say("spare.plan_unmet", units=unmet) if unmet > 0 else "",
            say("spare.plan_first", move=_move(outlook, moves[0])),
        ),
        tables=[
            table(
                context, "spare.plan_title", columns + columns_to, _rows(outlook, moves), len(moves)
            )
        ],
        keys=keys_of(product=(outlook.sku[move.donor] for move in moves)),
        suggestion=Request.of([_transfer(outlook, move) for move in moves[: MAX_LINES + 1]]),
    )


def _rows(outlook: Outlook, moves: Sequence[Move]) -> Iterator[Sequence[object]]:
    """Cover before and after each move, counting the moves above it."""
    moved: dict[int, float] = defaultdict(float)
    for move in moves:
        covers = []
        for shelf, change in ((move.donor, -move.units), (move.receiver, move.units)):
            covers += [outlook.cover(shelf, moved[shelf] + step) for step in (0, change)]
            moved[shelf] += change
        ends = outlook.location[[move.donor, move.receiver]]
        yield outlook.sku[move.donor], *ends, move.units, *covers


def _move(outlook: Outlook, move: Move) -> str:
    context = outlook.context

    def side(shelf: int, change: float) -> str:
        name = context.name("location", outlook.location[shelf])
        before, after = outlook.cover(shelf), outlook.cover(shelf, change)
        if before is not None:
            return context.say("spare.cover", name=name, before=before, after=after)
        units = outlook.available[shelf]
        return context.say("spare.units", name=name, before=units, after=units + change)

    return context.say(
        "spare.move",
        units=move.units,
        product=context.name("product", outlook.sku[move.donor]),
        donor=context.name("location", outlook.location[move.donor]),
        receiver=context.name("location", outlook.location[move.receiver]),
        gains=side(move.receiver, move.units),
        loses=side(move.donor, -move.units),
    )


def _transfer(outlook: Outlook, move: Move) -> Request:
    return Request(
        tool="create_transfer",
        include={"product": (outlook.sku[move.donor],)},
        roles={"from": outlook.location[move.donor], "to": outlook.location[move.receiver]},
        quantity=move.units,
    )


SPARE = Tool(
    "spare",
    "Which locations can spare a product for the location in need (role to), and how many; with "
    "no product, a transfer plan for the shortages. Advice only",
    spare,
    filters=SHELF_FILTERS,
    roles={"to": "location", "from": "location"},
    takes=("quantity",),
)
