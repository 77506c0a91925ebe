"""Each tool's arguments as a Pydantic model, derived from the domain's declarations.

These models serve the chat model and `Assistant.tools()`. Each converts to and from a plan's step.
"""

from collections.abc import Collection, Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model, model_validator

from assistant.engine.core.algebra import Change, Query, Rank
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import (
    DOCUMENTS,
    FORGET,
    OWN_TOOL,
    QUERY,
    RECALL,
    REMEMBER,
    SAY,
    Json,
    Request,
    Step,
)
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.notation import (
    read_figure,
    read_filters,
    read_period,
    read_test,
    without_idle_lifts,
    written,
    written_filters,
)
from assistant.engine.domain.tools import Tool
from assistant.engine.domain.validation import shape_of
from assistant.engine.queries.declarations import CALENDAR_GRAINS

# Fixed replies that tell of a proposal, which only code knows about.
CODE_ONLY = ("dropped", "nothing_pending")
# As a line: all those of the proposal or the advice that came last.
EARLIER_LINES = "@lines"
_LINES = f"Each {{}}=key;quantity=2, or {EARLIER_LINES} for all earlier ones. 0 drops one"
_FIGURES = (
    "The one asked for first, or none to list by. A measure, record.field, a - b, a / b, "
    "count(dimension), share(a,dimension), "
    "change(a,previous|year|period,percent|amount), sum|mean|median|min|max(a,dimension). "
    "Own filters: a[dimension=key,period=..], or a[dimension=*] to lift the query's"
)
_WHERE = "All must hold. [not] condition, condition[own filters], a > number, a <= b, x or y"
_DAY_FILTERS = ("weekpart(weekend|weekdays)", "weekday(0 is Monday)")


class Arguments(BaseModel):
    """The arguments of any tool but `query`. A subclass is named after its tool."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        """Some models fill every parameter, or give a lone value in place of a list."""
        lists = [name for name, each in cls.model_fields.items() if each.annotation == list[str]]
        return {
            name: [value] if name in lists and isinstance(value, str) else value
            for name, value in given.items()
            if value not in (None, "", [], {})
        }

    def step(self, domain: Domain) -> Step:
        given = self.model_dump(exclude_unset=True)
        parts = _scope(given, domain)
        if tool := domain.tool.get(type(self).__name__):
            parts["arguments"] = {
                p.name: given.pop(p.name) for p in tool.parameters if p.name in given
            }
        parts["lines"] = [self._line(each, domain) for each in given.pop("lines", ())]
        if language := given.pop("language", None):
            parts |= {"fields": ["language"], "text": language}
        parts |= {"group_by": given.pop("by", ()), "record": given.pop("kind", None)}
        return Request.model_validate({**given, **parts, "tool": type(self).__name__})

    def _line(self, text: str, domain: Domain) -> Step:
        if text.strip() == EARLIER_LINES:
            return Request(tool=type(self).__name__, text=EARLIER_LINES)
        given: Json = {"filters": []}
        for part in filter(None, map(str.strip, text.split(";"))):
            name, _, value = map(str.strip, part.partition("="))
            if name in type(self).model_fields.keys() - {"filters", "lines"}:
                given[name] = value
            else:
                given["filters"].append(part)
        return step_from(type(self), given, domain)


class QueryArguments(Arguments):
    figures: list[str] = Field(default=[], description=_FIGURES)
    filters: list[str] = []
    period: str = Field(default="", description="YYYY-MM-DD..YYYY-MM-DD, or all")
    by: list[str] = Field(default=[], description=f"Dimensions, or {' '.join(CALENDAR_GRAINS)}")
    where: list[str] = Field(default=[], description=_WHERE)
    order: Literal["most", "least"] | None = None
    rank: str = Field(default="", description="What to order by, if not the first figure")
    limit: int | None = None
    skip: int = 0
    within: list[str] = Field(default=[], description="Rank in each of these")
    why: Literal["up", "down", "either"] | None = Field(
        default=None, description="Explain a change"
    )
    after: int | None = Field(
        default=None, description="Only the rows of this earlier call, from 0"
    )

    def step(self, domain: Domain) -> Step:
        figures = tuple(read_figure(each, domain) for each in self.figures)
        if self.why and len(figures) == 1 and not isinstance(figures[0], Change):
            figures = (Change(of=figures[0], unit="amount"),)
        rank = None
        if self.order or self.rank or self.limit or self.skip or self.within:
            if not (self.rank or figures):
                raise InvalidPlan("order and limit need a figure to rank by")
            rank = Rank(
                figure=read_figure(self.rank, domain) if self.rank else figures[0],
                direction=self.order or "most",
                n=self.limit or None,
                skip=self.skip,
                within=tuple(self.within),
            )
        query = Query(
            **_scope(self.model_dump(), domain),
            figures=figures,
            by=tuple(self.by),
            where=tuple(read_test(each, domain) for each in self.where),
            rank=rank,
            why=self.why,
            after=self.after,
        )
        return without_idle_lifts(query, domain)


def reading_tools(domain: Domain) -> dict[str, type[Arguments]]:
    """By the tool's name. A model's docstring describes its tool."""
    tools = [
        create_model(QUERY, __base__=QueryArguments, __doc__=_about_query(domain)),
        arguments_model(DOCUMENTS, "Search policy. Give a whole question", text=(str, ...)),
        *(_declared(tool, domain) for tool in domain.tools if not tool.writes),
    ]
    return {each.__name__: each for each in tools}


def all_tools(domain: Domain) -> dict[str, type[Arguments]]:
    """With those that only a conversation can use: fixed replies, memory and proposals."""
    replies = [t[4:] for t in domain.templates if t.startswith("say.") and t[4:] not in CODE_ONLY]
    text, units = (str, ""), sorted({m.unit for m in domain.measures if m.of and m.unit})
    remember = arguments_model(
        REMEMBER,
        "A profile (filter: the user's own place), a fact (text; filter if it is their name for "
        "that), or an instruction (text, unit or language)",
        kind=(Literal["profile", "fact", "instruction"], ...),
        text=text,
        filters=(list[str], []),
        language=(Literal["en", "zh"] | None, None),
        **({"unit": (_one_of(units) | None, None)} if units else {}),
    )
    tools = [
        arguments_model(SAY, "A fixed reply, if no tool fits", text=(_one_of(replies), ...)),
        remember,
        arguments_model(RECALL, "No text means all", text=text),
        arguments_model(FORGET, "No text erases all", text=text),
        *(_declared(tool, domain) for tool in domain.tools if tool.writes),
    ]
    return reading_tools(domain) | {each.__name__: each for each in tools}


def arguments_model(name: str, about: str, /, **fields: Any) -> type[Arguments]:
    return create_model(name, __base__=Arguments, __doc__=about, **fields)


def glossary(domain: Domain) -> dict[str, str]:
    """What each measure and condition means."""
    return {each.name: each.description for each in (*domain.measures, *domain.conditions)}


def step_from(tool: type[Arguments], given: Json, domain: Domain) -> Step:
    """Entities are still as the caller named them. Raises InvalidPlan for the caller to mend."""
    try:
        return tool.model_validate(given).step(domain)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
        takes = f"It takes {', '.join(tool.model_fields)}"
        raise InvalidPlan(f"in {tool.__name__}, {'; '.join(problems)}. {takes}") from None


def arguments_of(step: Step) -> Json:
    """The arguments that give this step."""
    given = step.model_dump(mode="json", exclude_defaults=True)
    for part in ("tool", "include", "exclude", "roles", "rank"):
        given.pop(part, None)
    given |= {"filters": written_filters(step), "period": step.period and written(step.period)}
    if isinstance(step, Request):
        given["by"] = given.pop("group_by", None)
        given |= given.pop("arguments", {}) if step.tool != OWN_TOOL else {}
        given["lines"] = [*map(_written_line, step.lines)]
        return {name: value for name, value in given.items() if value not in (None, [])}
    given |= {"figures": [*map(written, step.figures)], "where": [*map(written, step.where)]}
    if rank := step.rank:
        first = step.figures[:1] == (rank.figure,)
        given |= {"order": rank.direction, "rank": None if first else written(rank.figure)}
        given |= {"limit": rank.n, "skip": rank.skip or None, "within": [*rank.within]}
    return {name: value for name, value in given.items() if value not in (None, [])}


def _written_line(line: Request) -> str:
    if line.text == EARLIER_LINES:
        return EARLIER_LINES
    given = arguments_of(line.but(text=""))
    return ";".join([*given.pop("filters", ()), *(f"{k}={v}" for k, v in given.items())])


def _scope(given: Json, domain: Domain) -> Json:
    """Takes the filters and the period out of the arguments."""
    scope, period = read_filters(given.pop("filters", ()), domain), given.pop("period", "")
    return scope | ({"period": read_period(period)} if period else {})


def _about_query(domain: Domain) -> str:
    def dimension(name: str) -> str:
        """Values that the domain fixes, such as the kinds of a place, are the same in all data."""
        prefix = f"name.{name}."
        fixed = [each.removeprefix(prefix) for each in domain.templates if each.startswith(prefix)]
        return f"{name}({'|'.join(fixed)})" if fixed else name

    records = (
        f"{each.name}({' '.join(f.name for f in each.fields if f.name != each.name)})"
        for each in domain.records
    )
    lists: dict[str, Collection[str]] = {
        "Measures": domain.measure,
        "Conditions": domain.condition,
        "Dimensions": [*map(dimension, domain.dimension), *domain.roles, *_DAY_FILTERS],
        "Records": [*records],
    }
    named = (f"{title}: {' '.join(names)}" for title, names in lists.items() if names)
    return "\n".join(["Read the data. A filter is dimension=key|key or dimension!=key", *named])


def _declared(tool: Tool, domain: Domain) -> type[Arguments]:
    shape, shared = shape_of(Request(tool=tool.name), domain), QueryArguments.model_fields
    fields: Json = {}
    if names := [*sorted(shape.filters), *shape.roles]:
        about = f"dimension=key, of {' '.join(names)}"
        fields["filters"] = (list[str], Field(default=[], description=about))
    for each in tool.parameters:
        kind = _one_of(each.choices) if each.choices else float
        fields[each.name] = (kind | None, Field(default=None, description=each.description or None))
    for part in sorted({*shape.takes} - {"arguments"}) + ["after"] * bool(
        tool.filters and not tool.writes
    ):
        name = "by" if part == "group_by" else part
        field = shared.get(name) or Request.model_fields[name]
        about = "YYYY-MM-DD..YYYY-MM-DD" if name == "period" else ""
        fields[name] = (field.annotation, Field(default=field.default, description=about or None))
    if "lines" in fields:
        about = _LINES.format(domain.dimensions[0].name)
        fields["lines"] = (list[str], Field(default=[], description=about))
    return arguments_model(tool.name, tool.description, **fields)


def _one_of(names: Iterable[str]) -> Any:
    return Literal[tuple(names)]
