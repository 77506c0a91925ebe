"""The tools as a model sees them, derived from the domain's declarations."""

from collections.abc import Collection, Iterable, Mapping

from assistant.engine.chat_model.prompts import Prompts
from assistant.engine.core.plan import (
    DOCUMENTS,
    FORGET,
    LOOKUP,
    QUERY,
    RECALL,
    REMEMBER,
    SAY,
    Json,
    Request,
)
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import shape_of
from assistant.engine.queries.declarations import TIME_GRAINS

# Not a step: code turns it into a question back.
ASK = "ask"
ALWAYS_SHOWN = (QUERY, DOCUMENTS, SAY, ASK)
# Replies that tell of a proposal, which only code knows about.
CODE_ONLY = ("dropped", "nothing_pending")


def tool_schemas(domain: Domain, prompts: Prompts, units: Collection[str]) -> dict[str, Json]:
    """By name, in the form of OpenAI's function calling, which LangChain converts for the rest."""

    def tool(name: str, parts: Iterable[str], more: Mapping[str, Json], about: str = "") -> Json:
        given = {*parts, *more} - (set() if units else {"unit"})
        more = {"unit": {"enum": sorted(units)}, **more}
        properties = {
            part: {**schema, **more.get(part, {})}
            for part, schema in prompts["parts"].items()
            if part in given
        }
        parameters = {"type": "object", "properties": properties}
        description = about or prompts["tools"][name]
        function = {"name": name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    listing = ("exclude", "period", "thresholds", "order", "limit", "count", "after")
    replies = [t[4:] for t in domain.templates if t.startswith("say.") and t[4:] not in CODE_ONLY]
    records = "; ".join(f"{r.name}: {' '.join(f.name for f in r.fields)}" for r in domain.records)
    query = {"measures": _list_of(domain.measure), **_things(domain.dimension)}
    query |= {"group_by": {"description": f"dimensions, or {' '.join(TIME_GRAINS)}"}}
    query |= _conditions(c.name for c in domain.conditions if c.grain)
    lookup: Json = {"record": {"enum": [*domain.record]}, "fields": {"description": records}}
    lookup |= _things(domain.dimension) | _conditions(domain.condition)
    lookup |= _roles([role for record in domain.records for role in record.fact.roles])
    memory: Json = {
        "record": {"enum": ["profile", "fact", "instruction"]},
        **_things(domain.dimension),
    }
    tools = [
        tool(QUERY, (*listing, "compare"), query),
        tool(DOCUMENTS, ["text"], {}),
        tool(SAY, [], {"text": {"enum": replies}}),
        tool(ASK, ["about"], {}),
        *([tool(LOOKUP, (*listing, "group_by"), lookup)] if domain.records else []),
        tool(REMEMBER, ["text", "fields", "unit"], memory),
        tool(RECALL, ["text"], {}),
        tool(FORGET, ["text"], {}),
    ]
    for each in domain.tools:
        shape = shape_of(Request(tool=each.name), domain)
        parts = [*shape.takes, *(["exclude", "after"] if each.filters and not each.writes else [])]
        more = _things(sorted(shape.filters)) | _roles(shape.roles)
        tools.append(tool(each.name, parts, more, each.description))
    return {each["function"]["name"]: each for each in tools}


def arguments_of(request: Request) -> Json:
    return {part: value for part, value in request.stored().items() if part != "tool"}


def _list_of(names: Iterable[str]) -> Json:
    return {"items": {"type": "string", "enum": [*names]}}


def _conditions(names: Iterable[str]) -> dict[str, Json]:
    listed = [*names]
    return {"condition": {"enum": listed}} if listed else {}


def _things(dimensions: Collection[str]) -> dict[str, Json]:
    description = f"{{dimension:[key]}} of {' '.join(dimensions)}"
    return {"include": {"description": description}} if dimensions else {}


def _roles(roles: Collection[str]) -> dict[str, Json]:
    return {"roles": {"description": f"{{role:key}} of {' '.join(roles)}"}} if roles else {}
