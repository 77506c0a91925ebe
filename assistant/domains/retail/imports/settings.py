"""Keeps a reorder point, price, cost or status set in chat from a file that has not heard of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Table, func, insert, select, update

from assistant.kit import Batch, Job

from ..actions.entries import IMPORT, Detail
from ..actions.settings import Setting
from ..facts import undone
from ..tables import ledger

# A SKU, a location or "", and a field.
_Key = tuple[str, str, str]
# The changes in force that no file has settled yet, oldest first, each with its day.
_Unsettled = dict[_Key, list[tuple[date, Setting]]]


def keep_product_settings(batch: Batch, statuses: Mapping[str, str | None], job: Job) -> None:
    if not _unsettled(job):
        return
    days = dict(batch.each("sku", "as_of"))
    filed = [((sku, "", "discontinued"), status, days[sku]) for sku, status in statuses.items()]
    for field in ("unit_price", "unit_cost"):
        cells = batch.each("sku", field, "as_of")
        filed += [((sku, "", field), value, day) for sku, value, day in cells if value is not None]
    for (sku, _, field), value in _kept(filed, job):
        job.things["products"].rows[sku][field] = value


def keep_points(new: Table, job: Job) -> None:
    if "reorder_point" not in new.c or not _unsettled(job):
        return
    in_chat = select(ledger.c.sku).where(ledger.c.kind == "set_reorder_point")
    rows = select(*new.c["sku", "location", "reorder_point", "as_of"]).where(new.c.sku.in_(in_chat))
    filed = [((s, at, "reorder_point"), n, day) for s, at, n, day in job.connection.execute(rows)]
    for (sku, location, _), point in _kept(filed, job):
        here = (new.c.sku == sku, new.c.location == location)
        job.connection.execute(update(new).where(*here).values(reorder_point=point))


def _kept(filed: Iterable[tuple[_Key, Any, date | None]], job: Job) -> Iterator[tuple[_Key, Any]]:
    """Chat's values, where the file is older or still has a value that chat replaced."""
    unsettled, kept, replaced = _unsettled(job), set(), set()
    for key, value, as_of in filed:
        if key not in unsettled:
            continue
        day, last = unsettled[key][-1]
        held, name = last.typed(last.new), " at ".join(filter(None, key[:2]))
        stale = value != held and any(value == each.typed(each.old) for _, each in unsettled[key])
        said = f"{name} {last.field} {last.new}"
        if stale or (as_of and as_of < day):
            kept |= {said} if value != held else set()
            yield key, held
        else:
            replaced |= {said} if value != held else set()
            _settle(key, last.but(old=last.new, new=None if value is None else str(value)), job)
    job.outcome.name("This file lacks values set in chat, which are kept: {}.", sorted(kept))
    job.outcome.name("This file replaces values set in chat: {}.", sorted(replaced))


def _unsettled(job: Job) -> _Unsettled:
    if "settings" not in job.findings:
        found: _Unsettled = defaultdict(list)
        entries = select(*ledger.c["sku", "location", "kind", "date", "detail"]).where(
            ledger.c.change == 0,
            ledger.c.detail["setting"]["field"].as_string().is_not(None),
            ledger.c.reverses.is_(None),
            ledger.c.id.not_in(undone),
        )
        for sku, location, kind, day, detail in job.connection.execute(
            entries.order_by(ledger.c.id)
        ):
            setting = Setting(**detail["setting"])
            found[sku, location, setting.field].append((day, setting))
            if kind == IMPORT:
                del found[sku, location, setting.field]
        job.findings["settings"] = found
    unsettled: _Unsettled = job.findings["settings"]
    return unsettled


def _settle(key: _Key, setting: Setting, job: Job) -> None:
    """Note that the files have caught up, so that a later one may go back to the old value."""
    del _unsettled(job)[key]
    last = job.connection.scalar(select(func.max(ledger.c.id))) or 0
    entry = {"sku": key[0], "location": key[1], "change": 0, "reference": job.file_name}
    entry |= {"at": datetime.now(UTC).replace(tzinfo=None), "date": job.today, "user": job.user}
    with job.undo.changing(ledger, select(ledger).where(ledger.c.id > last), new=True):
        detail = Detail(setting=setting).stored()
        job.connection.execute(insert(ledger).values(kind=IMPORT, detail=detail, **entry))
