"""What can be measured in a library, and the conditions that staff ask about."""

from sqlalchemy import ColumnElement, literal, select

from assistant.domains.library import facts
from assistant.domains.library.facts import COPIES, HOLDS, LOANS, RETURNS, SHELVES, is_out
from assistant.domains.library.tables import copies, holds, loans
from assistant.kit import Condition, Derived, Measure, Scope, days_between

IDLE_DAYS = 60


def _is_idle(scope: Scope) -> ColumnElement[bool]:
    period = scope.request.period or scope.last_days(IDLE_DAYS)
    in_period = loans.c.borrowed.between(period.start, period.end)
    return copies.c.book.not_in(select(loans.c.book).where(in_period, *scope.filters(LOANS)))


MEASURES = (
    Measure("copies", "Copies owned, on the shelf or on loan", COPIES, copies.c.copies),
    Measure("on_shelf", "Copies that can be borrowed now", SHELVES, facts.on_shelf),
    Measure("on_loan", "Copies that are out now", SHELVES, facts.on_loan),
    Measure("holds", "Readers who are waiting now", HOLDS, holds.c.holds),
    Measure("loans", "Loans made", LOANS, literal(1), default_days=30, population=lambda _: COPIES),
    Measure("returns", "Copies brought back", RETURNS, literal(1), default_days=30),
    Measure(
        "loan_days",
        "Mean days from borrowed to returned",
        LOANS,
        days_between(loans.c.borrowed, loans.c.returned),
        "ratio",
        aggregate="mean",
        where=lambda _: ~is_out,
        unit="day",
    ),
    Derived(
        "holds_per_copy",
        "Holds divided by copies",
        ("holds", "copies"),
        lambda waiting, owned: waiting / owned if owned else None,
    ),
)

CONDITIONS = (
    Condition(
        "all_out",
        "No copy is on the shelf",
        SHELVES,
        lambda _: (copies.c.copies > 0) & (facts.on_shelf <= 0),
        grain=("book", "branch"),
        shows=("on_loan",),
    ),
    Condition(
        "idle",
        "Not borrowed in the period (default 60 days)",
        COPIES,
        _is_idle,
        grain=("book",),
        shows=("copies",),
        looks_back=(LOANS, IDLE_DAYS),
    ),
    Condition("open", "A loan not yet returned", LOANS, lambda _: is_out),
    Condition(
        "overdue",
        "An open loan that was due before today",
        LOANS,
        lambda scope: is_out & (loans.c.due < scope.today),
        dated_by=loans.c.due,
    ),
)
