"""The query algebra as short text, which is how a model writes its figures, tests and filters.

    revenue[location=A] - revenue[location=B]      mean(units, product)      not low or units > 5

As JSON Schema the algebra is recursive, which some providers refuse, and it would fill a prompt.
Only the form is read here. `check_query` checks the names.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from assistant.engine.core.algebra import (
    ALL_TIME,
    Aggregate,
    AnyOf,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Share,
    Test,
)
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Json, Step
from assistant.engine.core.values import Period, Value
from assistant.engine.domain.domain import Domain

T = TypeVar("T")

# As a filter's value: the query's own filter on this dimension does not apply.
ANY = "*"
_AGGREGATES = ("sum", "mean", "median", "min", "max")
_MOST_CHARS, _MOST_PARTS = 4000, 24
_QUOTED = r'"(?:[^"\\]|\\.)*"'
# A comma belongs to a value, unless another filter follows it.
_NEXT_FILTER = r"[,;](?=\s*\w[\w ]*!?=)"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)"


def read_figure(text: str, domain: Domain) -> Figure:
    return _read(text, domain, _Parser.figure)


def read_test(text: str, domain: Domain) -> Test:
    return _read(text, domain, _Parser.test)


def read_filters(texts: Sequence[str], domain: Domain) -> Json:
    """As the fields of a step: `include`, `exclude`, `roles` and `period`."""
    found: Json = {}
    for text in texts:
        _read(text, domain, lambda parser: parser.filters(found, closed=False))
    found.pop("ignoring", None)
    return found


def read_period(text: str) -> Period | str:
    if text.strip() == ALL_TIME:
        return ALL_TIME
    days = re.split(r"\.\.| to |/", text)
    with suppress(ValueError):
        if len(days) <= 2:
            return Period.model_validate({"start": days[0].strip(), "end": days[-1].strip()})
    raise InvalidPlan(f"{text!r} is not a period. Write YYYY-MM-DD..YYYY-MM-DD, or {ALL_TIME}")


def without_idle_lifts(query: Query, domain: Domain) -> Query:
    """`mean(units,product)[product=*]` is the plain mean, if nothing narrows the products.

    Beside a category it may or may not mean that category's products, so it is left to be refused.
    """
    groupings = (name for name in query.by if domain.root(name) != name)
    narrowed = {*query.include, *query.exclude, *groupings}
    narrowed |= set(map(domain.root, narrowed))

    def plain(part: Any, over: str) -> Any:
        if isinstance(part, tuple):
            return tuple(plain(each, over) for each in part)
        if isinstance(part, Scoped) and over not in narrowed:
            return part.but(ignoring=tuple(name for name in part.ignoring if name != over))
        if not isinstance(part, Value):
            return part
        over = part.over if isinstance(part, Aggregate) else over
        return part.but(**{name: plain(held, over) for name, held in vars(part).items()})

    return plain(query, "") if query.after is None else query


def written(part: Figure | Test | Period | float | str) -> str:
    """The text that is read back as this part of a query."""
    match part:
        case Period():
            return f"{part.start}..{part.end}"
        case MeasureOf():
            return part.name + _own_filters(part)
        case FieldOf():
            return f"{part.record}.{part.name}{_own_filters(part)}"
        case Count():
            return f"count({part.of}){_own_filters(part)}"
        case Share():
            return f"share({','.join([written(part.of), *part.across])})"
        case Change():
            return f"change({written(part.of)},{written(part.base)},{part.unit})"
        case Aggregate():
            return f"{part.function}({written(part.of)},{part.over})"
        case Difference() | Ratio():
            sides = (
                f"({written(side)})" if isinstance(side, Difference | Ratio) else written(side)
                for side in (part.left, part.right)
            )
            return (" - " if isinstance(part, Difference) else " / ").join(sides)
        case Holds():
            return "not " * part.negated + part.name + _own_filters(part)
        case Compare():
            return f"{written(part.left)} {part.op} {written(part.right)}"
        case AnyOf():
            return " or ".join(map(written, part.tests))
    return part if isinstance(part, str) else repr(part).removesuffix(".0")


def written_filters(part: Step | Scoped) -> list[str]:
    return [
        *(f"{name}={'|'.join(map(_value, keys))}" for name, keys in part.include.items()),
        *(f"{name}!={'|'.join(map(_value, keys))}" for name, keys in part.exclude.items()),
        *(f"{role}={_value(key)}" for role, key in part.roles.items()),
    ]


def _own_filters(part: Scoped) -> str:
    filters = [*written_filters(part), *(f"{name}={ANY}" for name in part.ignoring)]
    filters += [f"period={written(part.period)}"] if part.period else []
    return f"[{','.join(filters)}]" if filters else ""


def _value(key: str) -> str:
    awkward = re.search(r"""[|\]=]|^["'\s*]|[\s,;]$""", key)
    return json.dumps(key, ensure_ascii=False) if awkward else key


def _read(text: str, domain: Domain, rule: "Callable[[_Parser], T]") -> T:
    if len(text) > _MOST_CHARS:
        raise InvalidPlan(f"a figure, test or filter may have {_MOST_CHARS} characters at most")
    parser = _Parser(text, domain)
    found = rule(parser)
    parser.need(r"\Z", "the end")
    return found


class _Parser:
    """Recursive descent, with a method for each rule of the grammar."""

    def __init__(self, text: str, domain: Domain) -> None:
        self._text, self._rest, self._domain = text, text.strip(), domain
        self._atoms = 0

    def take(self, pattern: str) -> str | None:
        if found := re.match(pattern, self._rest, re.DOTALL):
            self._rest = self._rest[found.end() :].lstrip()
        return found[0].strip() if found else None

    def need(self, pattern: str, what: str) -> str:
        if (found := self.take(pattern)) is None:
            raise InvalidPlan(f"in {self._text[:200]!r}, expected {what} at {self._rest[:20]!r}")
        return found

    def test(self) -> Test:
        tests = [self._one_test()]
        while self.take(r"or\b"):
            tests.append(self._one_test())
        return AnyOf(tests=tuple(tests)) if tests[1:] else tests[0]

    def figure(self) -> Figure:
        figure = self._quotient()
        while self.take("-"):
            figure = Difference(left=figure, right=self._quotient())
        return figure

    def filters(self, found: Json, closed: bool) -> Json:
        while True:
            name = self.need(r"\w[\w ]*(?=!?=)", "dimension=value")
            part = "exclude" if self.need("!=|==?", "=") == "!=" else "include"
            values = [self._value(closed)]
            while self.take(r"\|"):
                values.append(self._value(closed))
            if name == "period" or name in self._domain.roles:
                if values[1:] or part == "exclude":
                    raise InvalidPlan(f"{name} takes = and one value")
                if name == "period":
                    found["period"] = read_period(values[0])
                else:
                    found.setdefault("roles", {})[name] = values[0]
            elif values == [ANY] and part == "include":
                found["ignoring"] = (*found.get("ignoring", ()), name)
            else:
                keys = found.setdefault(part, {})
                keys[name] = (*keys.get(name, ()), *values)
            if not self.take(_NEXT_FILTER):
                return found

    def _value(self, closed: bool) -> str:
        if quoted := self.take(_QUOTED):
            with suppress(ValueError):
                return str(json.loads(quoted))
            return quoted[1:-1]
        ends = r"|\]" if closed else "|"
        plain = self.need(rf"(?:(?!{_NEXT_FILTER})[^{ends}])+", "a value")
        return plain[1:-1] if plain[0] == plain[-1] == "'" else plain

    def _one_test(self) -> Test:
        negated, left = bool(self.take(r"not\b")), self.figure()
        if not negated and (op := self.take("<=|>=|==?|<|>")):
            number = self.take(_NUMBER + "%?")
            right = float(number.rstrip("%")) if number else self.figure()
            return Compare.model_validate(
                {"left": left, "op": op.replace("==", "="), "right": right}
            )
        if not isinstance(left, MeasureOf):
            raise InvalidPlan(f"{self._text[:200]!r} is neither a condition nor a comparison")
        return Holds(name=left.name, negated=negated, **_filters_of(left))

    def _quotient(self) -> Figure:
        figure = self._atom()
        while self.take("/"):
            figure = Ratio(left=figure, right=self._atom())
        return figure

    def _atom(self) -> Figure:
        self._atoms += 1
        if self._atoms > _MOST_PARTS:
            raise InvalidPlan("a figure or test has too many parts")
        if self.take(r"\("):
            figure = self.figure()
            self.need(r"\)", ")")
        else:
            name = self.need(r"[^\W\d]\w*", "a figure")
            if self.take(r"\("):
                figure = self._call(name)
            elif self.take(r"\."):
                figure = FieldOf(record=name, name=self.need(r"\w+", "a field"))
            else:
                figure = self._named(name)
        if self.take(r"\["):
            figure = _filtered(figure, self.filters({}, closed=True))
            self.need(r"\]", "]")
        return figure

    def _named(self, name: str) -> Figure:
        """A field needs no record if only one record has it."""
        domain = self._domain
        records = [each.name for each in domain.records if name in each.field]
        if len(records) != 1 or name in (*domain.measure, *domain.condition, *domain.groups):
            return MeasureOf(name=name)
        return FieldOf(record=records[0], name=name)

    def _call(self, function: str) -> Figure:
        of, options = self.figure(), []
        while self.take(","):
            self.take(r"\w+\s*=|(over|across)\s")
            options.append(self.need(r"[^,()]+", "an argument").strip("'\" "))
        self.need(r"\)", ")")
        if function == "count" and isinstance(of, MeasureOf) and not options:
            return Count(of=of.name, **_filters_of(of))
        if function == "sum" and isinstance(of, MeasureOf) and not options:
            return of
        if function == "share":
            return Share(of=of, across=tuple(options))
        if function == "change":
            return Change(of=of, **dict(map(_change_option, options)))
        if function in _AGGREGATES and isinstance(of, FieldOf):
            options = options or [of.record]
        if function in _AGGREGATES and len(options) == 1:
            return Aggregate.model_validate({"function": function, "of": of, "over": options[0]})
        raise InvalidPlan(
            f"cannot read {function}() in {self._text[:200]!r}. There are count(dimension), "
            f"share(figure), change(figure) and {'|'.join(_AGGREGATES)}(figure,dimension)"
        )


def _filters_of(part: Scoped) -> Json:
    return {name: getattr(part, name) for name in Scoped.model_fields}


def _change_option(option: str) -> tuple[str, Any]:
    if option in ("percent", "amount"):
        return "unit", option
    return "base", option if option in ("previous", "year") else read_period(option)


def _filtered(figure: Figure, filters: Json) -> Figure:
    """Filters on a compound figure go to each measure, field and count in it."""
    if not isinstance(figure, Scoped):
        inner = (name for name in ("of", "left", "right") if hasattr(figure, name))
        return figure.but(**{name: _filtered(getattr(figure, name), filters) for name in inner})
    own = {name: value for name in filters if (value := getattr(figure, name))}
    merged = {name: filters[name] | own[name] for name in own if isinstance(own[name], dict)}
    return figure.but(**filters | own | merged)
