"""Every turn of every thread, for people to read back. No planner reads it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import delete, func, insert, select, update

from assistant.engine.core.plan import Json, Step
from assistant.engine.core.reply import Reply
from assistant.engine.core.result import Chart, Passage
from assistant.engine.core.values import Value
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import turns

# Traces are bulky, so only those of the latest turns are kept.
KEPT_TRACES = 500
MOST_TRACE_CHARS = 100_000


class Exchange(Value):
    """One turn, with what a page shows beside the reply."""

    thread: str
    user: str
    message: str
    reply: Reply
    passages: tuple[Passage, ...] = ()
    charts: tuple[Chart, ...] = ()
    # What was run, and the step behind each option when the options are readings.
    steps: tuple[Step, ...] = ()
    readings: tuple[Step, ...] = ()
    # The dimension and key of each entity that it offers to print.
    forms: tuple[tuple[str, str], ...] = ()
    proposal: str | None = None
    trace: tuple[Json, ...] = ()


@dataclass(frozen=True)
class Transcript:
    database: Database

    def add(self, exchange: Exchange) -> None:
        # Made first, because every other turn waits while this one holds the write lock.
        row = {
            "thread": exchange.thread,
            "user": exchange.user,
            "at": datetime.now(UTC).replace(tzinfo=None),
            "exchange": exchange.model_dump(mode="json", exclude={"trace"}),
            "trace": _bounded(exchange.trace),
        }
        with self.database.write() as connection:
            newest = connection.execute(insert(turns).returning(turns.c.id), row).scalar_one()
            # A range, because ids can have gaps.
            stale = turns.c.id.between(newest - 2 * KEPT_TRACES, newest - KEPT_TRACES)
            connection.execute(
                update(turns).where(stale, turns.c.trace.is_not(None)).values(trace=None)
            )

    def extend_trace(self, thread: str, events: Sequence[Json]) -> None:
        """Add what was done after a reply to the thread's latest trace."""
        rows = select(turns.c.id, turns.c.trace).where(turns.c.thread == thread)
        with self.database.write() as connection:
            if last := connection.execute(rows.order_by(turns.c.id.desc()).limit(1)).first():
                trace = _bounded([*(last.trace or ()), {"event": "afterwards", "at": 0}, *events])
                connection.execute(update(turns).where(turns.c.id == last.id).values(trace=trace))

    def read(self, thread: str | None = None, last: int | None = None) -> list[Exchange]:
        """The turns of one thread, or of all, oldest first."""
        rows = select(turns.c.exchange, turns.c.trace).order_by(turns.c.id.desc()).limit(last)
        if thread is not None:
            rows = rows.where(turns.c.thread == thread)
        with self.database.read() as connection:
            found = connection.execute(rows).all()
        return [_exchange(exchange, trace or ()) for exchange, trace in reversed(found)]

    def threads(self, user: str, most: int = 50) -> list[tuple[Exchange, date]]:
        """The first turn of each of the user's threads and the day of its last, latest first."""
        ends = (
            select(func.min(turns.c.id).label("first"), func.max(turns.c.id).label("last"))
            .add_columns(func.max(turns.c.at).label("at"))
            .where(turns.c.user == user)
            .group_by(turns.c.thread)
            .subquery()
        )
        rows = select(turns.c.exchange, ends.c.at).join(ends, turns.c.id == ends.c.first)
        with self.database.read() as connection:
            found = connection.execute(rows.order_by(ends.c.last.desc()).limit(most))
            return [
                (_exchange(one), at.replace(tzinfo=UTC).astimezone().date()) for one, at in found
            ]

    def hand_over(self, user: str, heir: str) -> int:
        """Make all of a user's threads another's. Returns how many there were."""
        theirs = select(turns.c.id, turns.c.thread, turns.c.exchange).where(turns.c.user == user)
        with self.database.write() as connection:
            rows = connection.execute(theirs).all()
            for row in rows:
                new = {"user": heir, "exchange": row.exchange | {"user": heir}}
                connection.execute(update(turns).where(turns.c.id == row.id).values(new))
        return len({row.thread for row in rows})

    def erase(self, thread: str) -> None:
        with self.database.write() as connection:
            connection.execute(delete(turns).where(turns.c.thread == thread))


def _exchange(stored: Json, trace: Sequence[Json] = ()) -> Exchange:
    stored.pop("results", None)  # Earlier releases kept the keys of a cache here.
    return Exchange(**stored, trace=tuple(trace))


def _bounded(events: Sequence[Json]) -> list[Json]:
    """Once the room is used up, an event keeps only its name and time."""
    room, kept = MOST_TRACE_CHARS, []
    for event in events:
        size = len(json.dumps(event))
        room -= size if (fits := size <= room) else 0
        kept.append(event if fits else {"event": "cut", "at": event["at"], "was": event["event"]})
    return kept
