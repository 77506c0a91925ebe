"""The tools that change stock, orders and transfers, and the one that reads the ledger."""

from dataclasses import replace
from functools import partial

from assistant.kit import Tool

from .adjust import REASON, asking_why, draft_adjustment
from .count import draft_count
from .create import draft_order, draft_transfer
from .history import read_ledger
from .orders import ORDER, TRANSFER
from .printing import print_order
from .proposals import writing_tool
from .setters import MONEY, draft_discontinuation, draft_money, draft_reorder_point
from .settle import draft_cancellation, draft_receipt
from .undo import draft_undo

_ROUTE = {"from": "location", "to": "location"}
_ADJUST = writing_tool(
    "adjust_stock",
    "Take a quantity off the stock or add it: any change that is not a count.",
    draft_adjustment,
    takes=("quantity", "text"),
    needs=("product", "location", "quantity"),
    parameters=(REASON,),
    amount="change",
)

ACTIONS: tuple[Tool, ...] = (
    writing_tool(
        "create_transfer",
        "Send a quantity of one product from one location to another.",
        draft_transfer,
        filters=("product",),
        roles=_ROUTE,
        takes=("quantity",),
        needs=("product", "quantity", "from", "to"),
    ),
    writing_tool(
        "receive_transfer",
        "Book in a transfer that has arrived. Give a product or a quantity only for a part.",
        partial(draft_receipt, TRANSFER),
        filters=("transfer", "product", "location"),
        roles=_ROUTE,
        takes=("quantity",),
        needs=("transfer",),
    ),
    writing_tool(
        "cancel_transfer",
        "Cancel a transfer, returning what has not arrived to its source.",
        partial(draft_cancellation, TRANSFER),
        filters=("transfer", "product", "location"),
        roles=_ROUTE,
        needs=("transfer",),
    ),
    writing_tool(
        "create_order",
        "Order a quantity of one product for a location, from its usual supplier or a named one.",
        draft_order,
        filters=("product", "location", "supplier"),
        takes=("quantity",),
        needs=("product", "quantity", "location"),
    ),
    writing_tool(
        "receive_order",
        "Book in a purchase order that has arrived. Give a product or a quantity only for a part.",
        partial(draft_receipt, ORDER),
        filters=("order", "product", "location", "supplier"),
        takes=("quantity",),
        needs=("order",),
    ),
    writing_tool(
        "cancel_order",
        "Cancel what has not arrived of a purchase order.",
        partial(draft_cancellation, ORDER),
        filters=("order", "product", "location", "supplier"),
        needs=("order",),
    ),
    writing_tool(
        "correct_count",
        "Set one product's stock at a location to the quantity counted. The text is the reason.",
        draft_count,
        filters=("product", "location"),
        takes=("quantity", "text"),
        needs=("product", "location", "quantity"),
        amount="count",
    ),
    replace(_ADJUST, run=asking_why(_ADJUST.run)),
    writing_tool(
        "set_reorder_point",
        "Set it to the quantity.",
        draft_reorder_point,
        needs=("product", "location", "quantity"),
        amount="setting",
    ),
    *(
        writing_tool(
            f"set_{name}",
            f"The quantity is the new unit {name}.",
            partial(draft_money, field),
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
