"""Settles what a file says against later changes, most of which were made in chat."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from sqlalchemy import Select, Table, and_, case, delete, func, literal, select, update

from assistant.kit import Job

from ..actions.entries import COUNT, Detail
from ..actions.orders import Line, OrderType, tidy
from ..facts import outstanding, undone
from ..tables import ledger, stock

_RECEIPT = {"received", "received_quantity"}
_IN_CHAT = ledger.c.batch.is_not(None)
# What tells a line from the others of its order, whichever place a file gives it.
_Key = tuple[str, str, str, str | None]


def keep_later_stock(new: Table, job: Job) -> None:
    """Apply to the file's levels the changes that were made after it."""
    read_at, first_day = job.first_read or (None, job.today)
    counts = (ledger.c.kind == COUNT) & ledger.c.id.not_in(undone)
    levels = new.c.on_hand.label("filed"), stock.c.on_hand.label("stored"), new.c.as_of
    entries = (
        select(
            *ledger.c["sku", "location", "at", "date", "change"], counts.label("counts"), *levels
        )
        .select_from(ledger.join(new, _same(ledger, new)).join(stock, _same(ledger, stock)))
        .where(_IN_CHAT, (ledger.c.change != 0) | counts)
        .where((ledger.c.date >= new.c.as_of) | (ledger.c.date >= first_day))
        .order_by(ledger.c.id)
    )
    shelves: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for entry in job.connection.execute(entries):
        shelves[entry.sku, entry.location].append(entry)
    kept, replaced = [], []
    for (sku, location), since in shelves.items():
        filed, stored = since[0].filed, since[0].stored
        later = [e for e in since if e.date > e.as_of or (read_at and e.at > read_at)]
        # A past day's file is of that day's end. Today's is older if it has the earlier level.
        if since[0].as_of >= first_day and tidy(filed + sum(e.change for e in since)) == stored:
            later = since
        moved = tidy(filed + sum(entry.change for entry in later))
        level = stored if any(entry.counts for entry in later) else moved
        if level != filed:
            kept.append(f"{sku} at {location} is {level:g}, not {filed:g}")
            here = (new.c.sku == sku, new.c.location == location)
            job.connection.execute(update(new).where(*here).values(on_hand=level))
        elif level != stored and not later:
            replaced.append(f"{sku} at {location} was {stored:g}")
    job.outcome.name("Changes made in chat after this file are kept: {}.", kept)
    job.outcome.name(
        "This file is taken as newer than the same day's changes in chat: {}. If it is older, "
        "use --undo, and import it with --set as_of= and the day before.",
        replaced,
    )


def lacking_stock(named: Table, job: Job) -> Select[Any]:
    """At the files' locations, the rows that they lack and that are no newer, as empty."""
    day = func.max(named.c.as_of).label("as_of")
    places = select(named.c.location, day).group_by(named.c.location).subquery()
    there = stock.join(places, stock.c.location == places.c.location)
    nothing = (literal(0.0).label(name) for name in ("on_hand", "reserved"))
    return (
        select(stock.c.sku, stock.c.location, *nothing, places.c.as_of)
        .add_columns(case((stock.c.on_order > 0, 0.0), else_=stock.c.on_order).label("on_order"))
        .select_from(there.outerjoin(named, _same(stock, named)))
        .where(named.c.sku.is_(None), stock.c.as_of.is_(None) | (stock.c.as_of <= places.c.as_of))
        .where((stock.c.on_hand != 0) | (stock.c.reserved != 0) | (stock.c.on_order > 0))
    )


def keep_later_lines(kind: OrderType, new: Table, job: Job) -> None:
    """Put back into the file's lines what chat has changed, and receipts after its last date."""
    connection, old, staged = job.connection, kind.table, replace(kind, table=new)
    in_file, in_chat = select(new.c[kind.name]), select(ledger.c.reference).where(_IN_CHAT)
    still_open = in_file.where(outstanding(new) > 0)
    begun = select(old.c[kind.name]).where(outstanding(old) < old.c.quantity)
    numbers = in_file.where(
        new.c[kind.name].in_(in_chat) | new.c[kind.name].in_(still_open.intersect(begun))
    ).correlate(None)
    stored: dict[_Key, list[Line]] = defaultdict(list)
    for line in kind.where(connection, old.c[kind.name].in_(numbers)):
        stored[_key(line)].append(line)
    changed, newest = _changed_in_chat(kind, in_file, job), _last_date(kind, new, job)

    filed = staged.where(connection, new.c[kind.name].in_(numbers))
    lines: dict[str, list[Line]] = defaultdict(list)
    kept, reopened = set(), set()
    for line in filed:
        merged = line
        if stored[_key(line)]:
            before = stored[_key(line)].pop(0)
            later = _RECEIPT if before.received and newest and before.received >= newest else set()
            merged = _merged(line, before, changed[_key(line)] | later)
            if merged.outstanding and not before.outstanding:
                reopened.add(line.number)
        lines[line.number].append(merged)
        kept |= {line.number} if merged != line else set()
    for line in (line for key, rest in stored.items() if changed[key] for line in rest):
        lines[line.number].append(line.but(line=len(lines[line.number]) + 1))
        kept.add(line.number)
    for number in kept:
        connection.execute(delete(new).where(new.c[kind.name] == number))
        for line in lines[number]:
            staged.save(connection, line)
    job.outcome.name("This file lacks later changes, which are kept, to {}.", sorted(kept))
    job.outcome.name(
        "Closed lines are open again on {}. If this file is out of date, use --undo.",
        sorted(reopened),
    )


def lacking_lines(kind: OrderType, named: Table, job: Job) -> Select[Any]:
    """The open orders that the files lack, as cancelled. Those made in chat are in no file."""
    old, number = kind.table, kind.table.c[kind.name]
    made_here = select(ledger.c.reference).where(ledger.c.kind == f"create_{kind.name}")
    is_open = outstanding(old) > 0
    lacking = select(number).where(is_open).except_(select(named.c[kind.name]), made_here)
    cancelled = case((is_open, job.today), else_=old.c.cancelled).label("cancelled")
    others = (column for column in old.c if column.name != "cancelled")
    return select(*others, cancelled).where(number.in_(lacking))


def _merged(filed: Line, stored: Line, fields: set[str]) -> Line:
    """The file's line with those stored fields, unless it knows of more that has happened."""
    if filed.arrived >= stored.arrived:
        fields = fields - _RECEIPT if filed.outstanding else set()
    return filed.but(**{name: getattr(stored, name) for name in fields - {"line"}})


def _changed_in_chat(kind: OrderType, numbers: Select[Any], job: Job) -> dict[_Key, set[str]]:
    """The fields that differ from before chat first touched a line: all, if it made the line."""
    entries = select(ledger.c.detail).where(
        _IN_CHAT, ledger.c.kind.endswith(kind.name), ledger.c.reference.in_(numbers)
    )
    first: dict[tuple[_Key, int], Line | None] = {}
    last: dict[tuple[_Key, int], Line] = {}
    for stored in job.connection.scalars(entries.order_by(ledger.c.id)):
        detail = Detail(**stored)
        if line := detail.new_line:
            first.setdefault((_key(line), line.line), detail.old_line)
            last[_key(line), line.line] = line
    changed: dict[_Key, set[str]] = defaultdict(set)
    for place, line in last.items():
        before = first[place]
        changed[place[0]] |= {n for n, value in line if not before or getattr(before, n) != value}
    return changed


def _last_date(kind: OrderType, new: Table, job: Job) -> date | None:
    """The day of the last thing that the file tells of. It was exported then, or later."""
    placed = next(column for column, name in kind.renamed.items() if name == "placed")
    days = (
        job.connection.scalar(select(func.max(day)).where(day <= job.today))
        for day in (new.c[placed], new.c.received)
    )
    return max(filter(None, days), default=None)


def _key(line: Line) -> _Key:
    return line.number, line.sku, line.location, line.source


def _same(first: Table, second: Table) -> Any:
    return and_(first.c.sku == second.c.sku, first.c.location == second.c.location)
