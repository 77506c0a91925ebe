"""The tools that change stock, orders and transfers, and the one that reads the ledger."""

from dataclasses import replace
from functools import partial

from assistant.kit import Tool

from .adjust import REASON, asking_why, draft_adjustment
from .amend import draft_amendment
from .count import draft_count
from .create import draft_order, draft_transfer
from .history import read_ledger
from .orders import ORDER, TRANSFER
from .printing import print_order
from .proposals import writing_tool
from .setters import MONEY, draft_discontinuation, draft_money, draft_reorder_point
from .settle import draft_cancellation, draft_receipt
from .undo import SETTING, draft_undo

_ROUTE = {"from": "location", "to": "location"}
_ADJUST = writing_tool(
    "adjust_stock",
    "Take a quantity off the stock or add it: any change that is not a count.",
    draft_adjustment,
    filters=("product", "location", "supplier"),
    takes=("quantity", "text", "lines"),
    needs=("product", "location", "quantity"),
    parameters=(REASON,),
    amount="change",
)
_RECEIVE = writing_tool(
    "receive_order",
    "Book in goods that have arrived, with or without a number. A quantity only for a part. "
    "With adds, -6 means 6 short.",
    draft_receipt,
    filters=("order", "transfer", "product", "location", "supplier"),
    roles=_ROUTE,
    takes=("quantity", "adds", "lines"),
)

ACTIONS: tuple[Tool, ...] = (
    writing_tool(
        "create_transfer",
        "Send stock from one location to another.",
        draft_transfer,
        filters=("product",),
        roles=_ROUTE,
        takes=("quantity", "lines"),
        needs=("product", "quantity", "from", "to"),
    ),
    replace(_RECEIVE, name="receive_transfer", description="The same, from another location."),
    writing_tool(
        "cancel_transfer",
        "Cancel a transfer, returning what has not arrived to its source.",
        partial(draft_cancellation, TRANSFER),
        filters=("transfer", "product", "location"),
        roles=_ROUTE,
    ),
    writing_tool(
        "create_order",
        "Order stock for a location, from the usual supplier or a named one.",
        draft_order,
        filters=("product", "location", "supplier"),
        takes=("quantity", "lines"),
        needs=("product", "quantity", "location"),
    ),
    writing_tool(
        "amend_order",
        "Change an open order: a line's quantity (0 drops it), a new line, or the promised date "
        "(period). With adds, the quantity is a difference.",
        draft_amendment,
        filters=("order", "product", "location", "supplier"),
        takes=("quantity", "adds", "lines"),
        period="future",
        amends="create_order",
    ),
    _RECEIVE,
    writing_tool(
        "cancel_order",
        "Cancel what has not arrived of a purchase order.",
        partial(draft_cancellation, ORDER),
        filters=("order", "product", "location", "supplier"),
    ),
    writing_tool(
        "correct_count",
        "Set one product's stock at a location to the quantity counted. The text is the reason.",
        draft_count,
        filters=("product", "location"),
        takes=("quantity", "text", "lines"),
        needs=("product", "location", "quantity"),
        amount="count",
    ),
    replace(_ADJUST, run=asking_why(_ADJUST.run)),
    writing_tool(
        "set_reorder_point",
        "Set it to the quantity.",
        draft_reorder_point,
        takes=("lines",),
        needs=("product", "location", "quantity"),
        amount="setting",
    ),
    *(
        writing_tool(
            f"set_{name}",
            f"The quantity is the new unit {name}.",
            partial(draft_money, field),
            filters=("supplier",) if name == "cost" else (),
            takes=("lines",),
            needs=("product", "quantity"),
            amount="price",
        )
        for name, field in MONEY.items()
    ),
    writing_tool(
        "discontinue", "Stop buying a product.", draft_discontinuation, needs=("product",)
    ),
    writing_tool(
        "undo",
        "Reverse the user's latest confirmed change, or the latest to a named order or transfer.",
        draft_undo,
        parameters=(REASON, SETTING),
        filters=("order", "transfer", "product", "location"),
    ),
    Tool(
        "print_order",
        "Get a purchase order ready to print or export. Nothing is sent.",
        print_order,
        filters=("order", "product", "location", "supplier"),
        needs=("order",),
    ),
    Tool(
        "ledger",
        "List past changes to stock, orders and transfers, newest first: who, when and why.",
        read_ledger,
        filters=(
            "product",
            "category",
            "supplier",
            "location",
            "region",
            "kind",
            "order",
            "transfer",
        ),
        takes=("limit",),
        period="past",
    ),
)
