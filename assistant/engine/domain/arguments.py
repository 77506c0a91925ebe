"""Each reading tool's arguments as a Pydantic model, derived from the domain's declarations."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from assistant.engine.core.plan import DOCUMENTS, LOOKUP, QUERY, Json, Request
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import shape_of
from assistant.engine.queries.declarations import TIME_GRAINS

_LISTING = ("condition", "group_by", "period", "thresholds", "order", "limit", "count")


def reading_tools(domain: Domain) -> dict[str, type[BaseModel]]:
    """By the tool's name. A model's docstring describes its tool."""

    def tool(name: str, about: str, parts: Iterable[str], filters: Iterable[str]) -> type[Any]:
        entities = f"Names or codes, by dimension: {', '.join(filters)}"
        described = {
            "measures": (list[_one_of(domain.measure)], None),  # type: ignore[misc]
            "condition": (_one_of(domain.condition), None),
            "record": (_one_of(domain.record), None),
            "group_by": (list[_one_of([*domain.dimension, *TIME_GRAINS])], None),  # type: ignore[misc]
            "include": (dict[str, list[str]], entities),
            "exclude": (dict[str, list[str]], entities),
        }
        fields: Json = {}
        for part in (*parts, *(["include", "exclude"] if filters else [])):
            kind, text = described.get(part) or (Request.model_fields[part].annotation, None)
            fields[part] = (kind | None, Field(None, description=text))  # type: ignore[operator]
        return create_model(name, __doc__=about, __config__=ConfigDict(extra="forbid"), **fields)

    terms = "; ".join(f"{e.name}: {e.description}" for e in (*domain.measures, *domain.conditions))
    records = "; ".join(f"{r.name}: {' '.join(f.name for f in r.fields)}" for r in domain.records)
    tools = [
        tool(QUERY, f"Figures. {terms}", ("measures", "compare", *_LISTING), domain.dimension),
        tool(DOCUMENTS, "Search policies and procedures. Give a whole question.", ["text"], ()),
    ]
    if records:
        parts = ("record", "fields", "roles", *_LISTING)
        tools.append(
            tool(LOOKUP, f"List records, or their fields. {records}", parts, domain.dimension)
        )
    for each in (each for each in domain.tools if not each.writes):
        shape = shape_of(Request(tool=each.name), domain)
        taken = [*sorted(shape.takes), *(["roles"] if shape.roles else [])]
        tools.append(tool(each.name, each.description, taken, sorted(shape.filters)))
    return {each.__name__: each for each in tools}


def request_from(tool: str, arguments: Json) -> Request:
    return Request(tool=tool, **{part: value for part, value in arguments.items() if value})


def _one_of(names: Iterable[str]) -> Any:
    return Literal[tuple(names) or ("",)]
