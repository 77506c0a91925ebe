"""What the figures in a shop's files mean, once they have been read."""

from collections import Counter
from datetime import UTC, datetime
from itertools import compress
from typing import Any

from sqlalchemy import Table, and_, func, insert, literal, select

from assistant.kit import Batch, Job, quoted

from ..tables import ledger, sales, sales_days, stock
from .amounts import convert_packs, work_out_revenue
from .checks import check_amounts, check_cost, check_units
from .conflicts import keep_later_stock
from .settings import keep_points, keep_product_settings

DEFAULT_LOCATION = "Main"
# A column with more values than this holds something else, such as the type of product.
_MOST_STATUSES = 8


def settle_kind(location: dict[str, Any], job: Job) -> None:
    """A location is a store unless its kind, or failing that its name, says warehouse."""
    stated = location["kind"]
    location["kind"] = "warehouse" if job.says("warehouse", stated or location["name"]) else "store"
    if not stated and location["kind"] == "warehouse":
        job.outcome.note(f"{location['name']} is taken as a warehouse, by its name.")


def prepare_stock(batch: Batch, job: Job) -> None:
    """On hand is available plus reserved, so any two of them give the third."""
    prepare_products(batch, job)
    _leave_out_totals(batch, job)
    check_cost(batch, job)
    convert_packs(batch, job)
    check_units(batch, job)
    if "tracked" in batch.columns:
        _skip_untracked(batch, job)
    stated = not batch.columns.keys().isdisjoint(("reserved", "unavailable"))
    if "on_hand" in batch.columns and _is_flag(batch):
        del batch.columns["available"]
    on_hand, reserved = [], []
    for unfit, (units, available, committed, unavailable, damaged) in zip(
        _unsellable(batch, job),
        batch.each("on_hand", "available", "reserved", "unavailable", "damaged"),
        strict=True,
    ):
        # Where a file has both, the damaged units are among the unavailable ones.
        kept = (committed or 0.0) + (
            max(unavailable or 0.0, damaged) if damaged else unavailable or 0.0
        )
        if available is not None and units is None:
            units = available + kept
        elif available is not None and (damaged or not stated):
            kept = max(units - available, 0.0)
        on_hand.append(units)
        reserved.append(max(units or 0.0, 0.0) if unfit else kept)
    # What an earlier file had on order may be in this one's on hand, so it does not stay.
    on_order = [units or 0.0 for units in batch.columns.get("on_order", ())] or batch.get(
        "on_order"
    )
    batch.columns |= {"on_hand": on_hand, "reserved": reserved, "on_order": on_order}
    if None in on_hand:
        _empty_what_is_no_longer_stocked(batch, on_hand, job)
        job.skip(batch, (units is None for units in on_hand), "not stocked, or no quantity")
    job.outcome.warnings["stock is negative"] += sum(units < 0 for units in batch.get("on_hand"))


def prepare_products(batch: Batch, job: Job) -> None:
    statuses = _statuses(batch, job)
    for sku, status in statuses.items():
        job.things["products"].rows[sku]["discontinued"] = status
    keep_product_settings(batch, statuses, job)


def _statuses(batch: Batch, job: Job) -> dict[str, str | None]:
    """Discontinued by a column of that name, its opposite or a status, if all its rows agree."""
    flagged = not batch.columns.keys().isdisjoint(("discontinued", "active"))
    if not (flagged or "status" in batch.columns):
        return {}
    verdicts: dict[str, bool] = {}
    for sku, flag, active, status in batch.each("sku", "discontinued", "active", "status"):
        said = any(job.says("discontinued", each) for each in (flag, active, status))
        dropped = said or job.says("yes", flag) or job.says("no", active)
        if dropped or flagged or job.says("current", status):
            verdicts[sku] = dropped and verdicts.get(sku, True)
    return {sku: "yes" if dropped else None for sku, dropped in verdicts.items()}


def _leave_out_totals(batch: Batch, job: Job) -> None:
    """Beside a column for each location, a single figure does not say where its units are."""
    if sum(field.startswith("on_hand@") for _, field in job.outcome.columns) > 1:
        for field in ("on_order", "damaged"):
            if header := job.header(field):
                del batch.columns[field]
                job.outcome.note(f"{quoted(header)} is left out: it is not given by location.")


def _unsellable(batch: Batch, job: Job) -> list[bool]:
    """The rows whose status, or place, says that their units cannot be sold."""
    places = job.things["locations"].rows
    pens = {key for key in set(batch.get("location")) if job.says("pen", places[key]["name"])}
    rows = zip(_flags(batch, job, "unsellable"), batch.each("location", "is_damaged"), strict=True)
    flags = [flag or place in pens or job.says("yes", cell) for flag, (place, cell) in rows]
    if any(flags):
        job.outcome.note("Damaged, quarantined and lost units count as reserved.")
    return flags


def _skip_untracked(batch: Batch, job: Job) -> None:
    """Tills show 0 or less for what they do not count, and that is not out of stock."""
    some_say = any(batch.get("tracked"))
    flags = (
        (job.says("no", tracked) if tracked else some_say) and (units or 0) <= 0
        for tracked, units in batch.each("tracked", "on_hand")
    )
    job.skip(batch, flags, "its stock is not tracked")


def _is_flag(batch: Batch) -> bool:
    """Whether "Available" holds 1 for yes and 0 for no."""
    flags = set(batch.columns.get("available", ())) - {None}
    return (
        1 in flags and flags <= {0, 1} and any((units or 0) > 2 for units in batch.get("on_hand"))
    )


def _empty_what_is_no_longer_stocked(batch: Batch, on_hand: list[Any], job: Job) -> None:
    cells = batch.cells.get("on_hand") or batch.cells.get("available", ())
    gone = [position for position, cell in enumerate(cells) if job.says("not_stocked", cell)]
    keys = list(batch.each("sku", "location"))
    skus = {keys[position][0] for position in gone}
    rows = job.connection.execute(
        select(stock.c.sku, stock.c.location).where(stock.c.sku.in_(skus))
    )
    stored = set(map(tuple, rows))
    for position in gone:
        if keys[position] in stored:
            on_hand[position] = 0.0


def record_differences(new: Table, job: Job) -> None:
    """Keep the ledger adding up to what is on hand."""
    keep_later_stock(new, job)
    keep_points(new, job)
    _warn_of_double_counts(stock, new, job, "on_hand")
    change = new.c.on_hand - func.coalesce(stock.c.on_hand, 0)
    now = datetime.now(UTC).replace(tzinfo=None)
    fixed = {"at": now, "date": job.today, "user": job.user, "kind": "import"}
    fixed["reference"] = job.file_name
    same_row = and_(stock.c.sku == new.c.sku, stock.c.location == new.c.location)
    entries = (
        select(*map(literal, fixed.values()), new.c.sku, new.c.location, change)
        .select_from(new.outerjoin(stock, same_row))
        .where(change != 0)
        .order_by(new.c.sku, new.c.location)
    )
    last = job.connection.scalar(select(func.max(ledger.c.id))) or 0
    with job.undo.changing(ledger, select(ledger).where(ledger.c.id > last), new=True):
        job.connection.execute(
            insert(ledger).from_select([*fixed, "sku", "location", "change"], entries)
        )


def record_days(new: Table, job: Job) -> None:
    _warn_of_double_counts(sales, new, job, "quantity", "revenue")
    days = select(new.c.date, new.c.location).except_(select(sales_days))
    if rows := [row._asdict() for row in job.connection.execute(days)]:
        dates = [row["date"] for row in rows]
        span = select(sales_days).where(sales_days.c.date.between(min(dates), max(dates)))
        with job.undo.changing(sales_days, span):
            job.connection.execute(insert(sales_days), rows)


def _warn_of_double_counts(old: Table, new: Table, job: Job, *figures: str) -> None:
    """A file with no locations may hold the totals of one that has them."""
    places = job.things["locations"]
    if places.default_key != DEFAULT_LOCATION or len(places.rows) == 1:
        return
    both = select(func.count(new.c.sku.distinct())).where(
        *(column == new.c[column.name] for column in old.primary_key if column.name != "location"),
        (old.c.location == DEFAULT_LOCATION) != (new.c.location == DEFAULT_LOCATION),
        *(table.c[figures[0]] != 0 for table in (old, new)),
    )
    if products := job.connection.scalar(both):
        flags = " ".join(f"--set {name}=0" for name in figures)
        job.outcome.note(
            f"{products:,} of these products now have {old.name} both at {DEFAULT_LOCATION} and "
            "elsewhere. If that is counted twice, import the file that has no locations again "
            f"with {flags}."
        )


def prepare_sales(batch: Batch, job: Job) -> None:
    """Returns are negative, and revenue is quantity times price where the file has none."""
    if "is_void" in batch.columns:
        job.skip(batch, [job.says("yes", cell) for cell in batch.get("is_void")], "it is void")
    if "status" in batch.columns:
        _skip_by_status(batch, job, "cancelled", "draft", "refunded", "not_a_sale")
        if any(_flags(batch, job, "sold")):
            _skip_by_status(batch, job, "bought")
            _turn_outflows_round(batch, job)
        _warn_of_statuses(batch, job, "a sale", "sold", "bought", "returned", "arrived", "settled")
        _give_sign(batch, _flags(batch, job, "returned"), -1)
    if "is_return" in batch.columns:
        _give_sign(batch, [job.says("yes", cell) for cell in batch.get("is_return")], -1)
    check_amounts(batch, job)
    for name, back in (("quantity", "returned"), ("revenue", "refunded")):
        if job.header(back) and job.header(name) and not job.says("net", job.header(name)):
            pairs = batch.each(name, back)
            batch.columns[name] = [(n or 0) - abs(less) if less else n for n, less in pairs]
    counted = list(batch.get("quantity"))
    convert_packs(batch, job)
    check_units(batch, job)
    # Comparing a Decimal with None is slow, so this looks at types.
    lacking = type(None) in set(map(type, batch.get("revenue"))) or not batch.rows
    if lacking or job.says("gross", job.header("revenue")):
        work_out_revenue(batch, job, counted)
    if batch.rows and max(batch.get("date")) > job.today:
        late = sum(day > job.today for day in batch.get("date"))
        job.outcome.warnings["a sale is dated after today"] += late


def _turn_outflows_round(batch: Batch, job: Job) -> None:
    """A list of stock movements shows every sale as negative."""
    flags = _flags(batch, job, "sold")
    sold = list(compress(batch.get("quantity"), flags))
    if len(sold) > 1 and max(sold) < 0:
        _give_sign(batch, flags, 1)
        job.outcome.note("Every sale has a negative quantity, which is read as units going out.")


def _give_sign(batch: Batch, flags: list[bool], sign: int) -> None:
    for name in batch.columns.keys() & {"quantity", "revenue"}:
        values = zip(batch.get(name), flags, strict=True)
        batch.columns[name] = [sign * abs(n) if n and flag else n for n, flag in values]


def prepare_orders(batch: Batch, job: Job) -> None:
    _prepare_lines(batch, job, "order", start="ordered", due="promised")


def prepare_transfers(batch: Batch, job: Job) -> None:
    _prepare_lines(batch, job, "transfer", start="shipped", due="expected")


def _prepare_lines(batch: Batch, job: Job, document: str, start: str, due: str) -> None:
    """A status closes a line where the file has no date or quantity that does."""
    warnings = job.outcome.warnings
    convert_packs(batch, job, ordering=True)
    check_units(batch, job)
    if "outstanding" in batch.columns:
        batch.columns["received_quantity"] = [
            round(quantity - left, 6) if came is None and left is not None else came
            for came, quantity, left in batch.each("received_quantity", "quantity", "outstanding")
        ]
    if "status" in batch.columns:
        _skip_by_status(batch, job, "draft")
        _close_by_status(batch, job, start, due)
        if batch.columns.keys().isdisjoint(("received", "outstanding")):
            _warn_of_statuses(batch, job, "open", "cancelled", "arrived", "open")
    elif batch.columns.keys().isdisjoint(("received", "received_quantity")):
        job.outcome.note("No column says what has been received, so every line counts as open.")
    early = (bool(sent and came and came < sent) for sent, came in batch.each(start, "received"))
    warnings[f"a line was received before it was {start}"] += sum(early)
    copies = Counter(batch.each(*batch.columns))
    warnings[f"a line is the same as another of its {document}"] += len(batch.rows) - len(copies)


def _close_by_status(batch: Batch, job: Job, start: str, due: str) -> None:
    """What a closed line is short of will not come, so that part is cancelled."""
    quantities, cancellations = [], []
    for arrived, off, (quantity, came, day, cancelled, *dates) in zip(
        _flags(batch, job, "arrived"),
        _flags(batch, job, "cancelled"),
        batch.each("quantity", "received_quantity", "received", "cancelled", start, due),
        strict=True,
    ):
        quantities.append(quantity if arrived and came is None and not day else came)
        if off or (arrived and came is not None and came < quantity):
            cancelled = next(filter(None, (cancelled, day, *dates)), job.today)
        cancellations.append(cancelled)
    batch.columns |= {"received_quantity": quantities, "cancelled": cancellations}


def _flags(batch: Batch, job: Job, pattern: str) -> list[bool]:
    matching = {
        status
        for status in set(batch.get("status"))
        if status and any(job.says(pattern, part) for part in status.split(" / "))
    }
    return [status in matching for status in batch.get("status")]


def _warn_of_statuses(batch: Batch, job: Job, taken_as: str, *known: str) -> None:
    """No list has every till's words, so the user sees those that were not understood."""
    unknown = Counter[str]()
    for status, lines in Counter(filter(None, batch.get("status"))).items():
        for part in status.split(" / "):
            if not any(job.says(pattern, part) for pattern in known):
                unknown[f"a line marked {quoted(part)} counts as {taken_as}"] += lines
    if len(unknown) <= _MOST_STATUSES:
        job.outcome.warnings.update(unknown)


def _skip_by_status(batch: Batch, job: Job, *patterns: str) -> None:
    for pattern in patterns:
        job.skip(batch, _flags(batch, job, pattern), f"its status is {pattern.replace('_', ' ')}")
