"""Short ways to write the algebra in tests. A string stands for a measure, field or condition."""

from assistant.engine.core import algebra
from assistant.engine.core.algebra import Query

_PARTS = {*Query.model_fields, "ignoring", "negated"}


def _parts(given):
    """Any other name is a dimension to include, with its keys separated by "|"."""
    include = {name: tuple(keys.split("|")) for name, keys in given.items() if name not in _PARTS}
    return {"include": include} | {name: each for name, each in given.items() if name in _PARTS}


def figure(name, **own):
    if not isinstance(name, str):
        return name
    record, _, field = name.rpartition(".")
    if record:
        return algebra.FieldOf(record=record, name=field, **_parts(own))
    return algebra.MeasureOf(name=name, **_parts(own))


def count(of, **own):
    return algebra.Count(of=of, **_parts(own))


def share(of, *across):
    return algebra.Share(of=figure(of), across=across)


def minus(left, right):
    return algebra.Difference(left=figure(left), right=figure(right))


def ratio(left, right):
    return algebra.Ratio(left=figure(left), right=figure(right))


def change(of, base="previous", unit="percent"):
    return algebra.Change(of=figure(of), base=base, unit=unit)


def over(function, of, dimension):
    return algebra.Aggregate(function=function, of=figure(of), over=dimension)


def holds(name, **own):
    return algebra.Holds(name=name, **_parts(own)) if isinstance(name, str) else name


def compare(left, op, right):
    return algebra.Compare(left=figure(left), op=op, right=figure(right))


def either(*tests):
    return algebra.AnyOf(tests=tuple(map(holds, tests)))


def most(of, n=None, **more):
    return algebra.Rank(figure=figure(of), n=n, **more)


def least(of, n=None, **more):
    return most(of, n, direction="least", **more)


def query(*figures, by="", where=(), **parts):
    return Query(
        figures=tuple(map(figure, figures)),
        by=tuple(by.split()),
        where=tuple(map(holds, where)),
        **_parts(parts),
    )
