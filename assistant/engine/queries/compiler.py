"""Compiles a request to SQLAlchemy Core: one statement for each fact, so no join repeats a row."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Double, FromClause, Select, case, func, null, select, tuple_, type_coerce

from assistant.engine.core.values import Period
from assistant.engine.queries.declarations import (
    TIME_GRAINS,
    Condition,
    Expression,
    Fact,
    Measure,
    Record,
    Scope,
)
from assistant.engine.storage.columns import by_code_point


def compile_measures(
    fact: Fact,
    measures: Sequence[Measure],
    scope: Scope,
    condition: Condition | None,
    period: Period | None,
) -> Select[*tuple[Any, ...]]:
    """Each row holds the group's keys, its oldest `as_of`, and three columns for each measure:
    the sum, the rows with a value, and all the rows."""
    rows, keys = _grouping(fact, scope)
    columns: list[Expression] = [null() if fact.as_of is None else func.min(fact.as_of)]
    for measure in measures:
        value, counted = measure.value, func.count()
        if measure.where:
            applies = measure.where(scope)
            value, counted = case((applies, value)), func.count(case((applies, 1)))
        certain = not measure.where and not getattr(value, "nullable", True)
        columns += [func.sum(value), counted if certain else func.count(value), counted]
    labelled = [column.label(f"c{index}") for index, column in enumerate([*keys, *columns])]
    statement = select(*labelled).select_from(rows)
    return statement.where(*clauses(fact, scope, condition, period)).group_by(*keys)


def only_largest(groups: Select[*tuple[Any, ...]], limit: int) -> Select[*tuple[Any, ...]]:
    """Of one measure's groups: the largest, all that tie with them, and those that lack a value."""
    found = groups.cte("grouped")
    *_, total, known, rows = found.c
    plain = type_coerce(total, Double)
    last = select(plain).where(known > 0).order_by(plain.desc()).offset(limit - 1).limit(1)
    # Sums of floats that differ by less than this may be shown as a tie.
    least = last.correlate(None).scalar_subquery() - 1e-6
    return select(found).where((plain >= func.coalesce(least, plain)) | (known < rows))


def only_first(groups: Select[*tuple[Any, ...]], keys: int, limit: int) -> Select[*tuple[Any, ...]]:
    """The first groups in the order of their keys, which are the first `keys` columns."""
    order = (by_code_point(each).nulls_first() for each in list(groups.selected_columns)[:keys])
    return groups.order_by(*order).limit(limit)


def compile_sizes(condition: Condition, scope: Scope) -> Select[*tuple[Any, ...]]:
    """How many groups pass, their oldest `as_of`, and how many values each of their keys has."""
    groups = compile_measures(condition.fact, [], scope, condition, None).subquery()
    *keys, as_of = groups.c
    # No value is a group too.
    sizes = (
        func.count(by_code_point(key).distinct()) + func.max(case((key.is_(None), 1), else_=0))
        for key in keys
    )
    return select(func.count(), func.min(as_of), *sizes)


def compile_groups(
    fact: Fact, scope: Scope, condition: Condition | None
) -> Select[*tuple[Any, ...]]:
    """The groups that a fact has, whatever their figures."""
    rows, keys = _grouping(fact, scope)
    return select(*keys).select_from(rows).where(*clauses(fact, scope, condition, None)).distinct()


def compile_records(
    record: Record, scope: Scope, condition: Condition | None
) -> Select[*tuple[Any, ...]]:
    """Every field of the matching records, then the key of each grouping."""
    rows, keys = _grouping(record.fact, scope)
    columns = [*(field.value for field in record.fields), *keys]
    date = _date(record.fact, condition)
    newest = [date.desc().nulls_last()] if record.newest_first and date is not None else []
    return (
        select(*(column.label(f"c{index}") for index, column in enumerate(columns)))
        .select_from(rows)
        .where(*clauses(record.fact, scope, condition, scope.request.period))
        .order_by(*newest, record.fields[0].value)
    )


def compile_judged(condition: Condition, scope: Scope) -> Select[int, int]:
    """How many rows there are, and how many of them have what the condition needs."""
    rows = select(func.count(), func.count(condition.needs)).select_from(condition.fact.rows)
    return rows.where(*scope.filters(condition.fact))


def clauses(
    fact: Fact, scope: Scope, condition: Condition | None, period: Period | None
) -> list[Expression]:
    found = scope.filters(fact)
    if period and (date := _date(fact, condition)) is not None:
        found.append(date.between(period.start, period.end))
    if condition and condition.fact.name == fact.name:
        assert callable(condition.where)
        found.append(condition.where(scope))
    elif condition:
        # "Sales of what is low": the condition is judged on its own fact, at its own grain.
        assert callable(condition.where)
        matching = select(*(condition.fact.dimensions[name] for name in condition.grain)).where(
            *scope.filters(condition.fact), condition.where(scope)
        )
        ours = tuple_(*(scope.column(fact, name) for name in condition.grain))
        found.append(ours.in_(matching.correlate(None)))
    return found


def _date(fact: Fact, condition: Condition | None) -> Expression | None:
    if condition and condition.fact is fact and condition.dated_by is not None:
        return condition.dated_by
    return fact.date


def _grouping(fact: Fact, scope: Scope) -> tuple[FromClause, list[Expression]]:
    """Time is grouped by day here and rolled up in Python, which works on every back end."""
    rows, keys = fact.rows, []
    for name in scope.request.group_by:
        if name in TIME_GRAINS:
            assert fact.date is not None
            keys.append(fact.date)
            continue
        dimension, column = scope.dimensions[name], scope.column(fact, name)
        if name not in fact.dimensions and dimension.via:
            owner_key = scope.dimensions[dimension.via].key
            owner = owner_key.table.alias()
            rows = rows.outerjoin(owner, owner.c[owner_key.key] == column)
            column = owner.c[dimension.held_in.key]
        keys.append(column)
    return rows, keys
