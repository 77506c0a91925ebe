"""The tools as a chat model is offered them. They never change, so a provider can cache them."""

from collections.abc import Mapping, Sequence

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from assistant.engine.core.errors import AssistantError, InvalidPlan, unknown_name
from assistant.engine.core.plan import (
    CONFIRM,
    DOCUMENTS,
    LOOKUP,
    OWN_TOOL,
    QUERY,
    SAY,
    Json,
    Request,
    Step,
)
from assistant.engine.domain.arguments import (
    Arguments,
    all_tools,
    arguments_model,
    arguments_of,
    step_from,
)
from assistant.engine.domain.domain import Domain

# Not a step: code turns it into a question back.
ASK = "ask"
# The other tools share most of their arguments, so they are offered as one, with a `name`. Declared
# apart, retail's would take more tokens than a whole turn has.
TASK = "task"
SQL = "sql"
_APART = (QUERY, DOCUMENTS, SAY, ASK, SQL)
# The tasks' other arguments are rare, and take far fewer tokens as parts of one string.
_OPTIONS, _TYPED = "options", ("filters", "period", "by", "quantity", "text", "lines")


class Toolbox:
    def __init__(
        self, domain: Domain, descriptions: Mapping[str, str], own_tools: Sequence[BaseTool] = ()
    ) -> None:
        """`descriptions` replace the tools' own."""
        ask = arguments_model(ASK, "Ask what a word means, or which dimension", about=(str, ...))
        self._domain, self._tools = domain, all_tools(domain) | {ASK: ask}
        self._own = {each.name: convert_to_openai_tool(each) for each in own_tools}
        if taken := self._own.keys() & {*self._tools, TASK, CONFIRM, LOOKUP, OWN_TOOL}:
            raise AssistantError(f"The tool name {min(taken)!r} is taken. Choose another.")
        about = {name: descriptions.get(name) or t.__doc__ or "" for name, t in self._tools.items()}
        # What each of the tools behind `task` does.
        self.tasks = {name: about[name] for name in self._tools if name not in _APART}
        self.schemas = [
            *(
                _function(n, about[n], *_parameters(t))
                for n, t in self._tools.items()
                if n in _APART
            ),
            self._task_schema(),
            *self._own.values(),
        ]

    def declares(self, name: str) -> bool:
        return any(schema["function"]["name"] == name for schema in self.schemas)

    def step(self, call: Json) -> Step:
        """Raises InvalidPlan. A task is also accepted when it is called by its own name."""
        name, given = call["name"], call["args"]
        if given is None:
            raise InvalidPlan(f"the arguments of {name} are not a JSON object")
        if name in self._own:
            return Request(tool=OWN_TOOL, text=name, arguments=given)
        if name == TASK:
            given = dict(given)
            name, given = str(given.pop("name", None)), _read(given.pop(_OPTIONS, None)) | given
        if name == ASK:
            return Request(tool=ASK, text=str(given.get("about", "")))
        if name not in self._tools:
            raise InvalidPlan(unknown_name("tool", name, [*self._tools, *self._own]))
        return step_from(self._tools[name], given, self._domain)

    def call(self, step: Step) -> Json | None:
        """The call that gives this step, unless its tool is no longer offered."""
        if isinstance(step, Request) and step.tool == OWN_TOOL:
            return {"name": step.text, "args": step.arguments} if step.text in self._own else None
        if step.tool in self.tasks:
            given = arguments_of(step)
            options = ";".join(f"{k}={given.pop(k)}" for k in [*given] if k not in _TYPED)
            given |= {_OPTIONS: options} if options else {}
            return {"name": TASK, "args": {"name": step.tool, **given}}
        return {"name": step.tool, "args": arguments_of(step)} if self.declares(step.tool) else None

    def _task_schema(self) -> Json:
        properties: Json = {"name": {"type": "string", "description": " ".join(self.tasks)}}
        own = {"lines", *(each.name for tool in self._domain.tools for each in tool.parameters)}
        for name in self.tasks:
            for part, schema in _parameters(self._tools[name])[0].items():
                kept = {k: v for k, v in schema.items() if k != "description" or part in own}
                properties.setdefault(part, kept)
        options = [
            _option(name, properties.pop(name)) for name in [*properties][1:] if name not in _TYPED
        ]
        properties[_OPTIONS] = {"type": "string", "description": f"a=1;b=2, of {' '.join(options)}"}
        about = "Advice, a change to propose, or memory. Arguments are as in query"
        return _function(TASK, about, properties, ["name"])


def _read(options: object) -> Json:
    """A name on its own, such as "adds", is set to yes."""
    parts = (each.partition("=") for each in str(options or "").split(";") if each.strip())
    return {name.strip(): value.strip() if equals else "yes" for name, equals, value in parts}


def _option(name: str, schema: Json) -> str:
    about = filter(None, ["|".join(schema.get("enum", ())), schema.get("description")])
    return f"{name}({'. '.join(about)})".removesuffix("()")


def _parameters(tool: type[Arguments]) -> tuple[Json, list[str]]:
    """Without titles, defaults and unions with null, which cost tokens and trouble Gemini."""
    schema, properties = tool.model_json_schema(), {}
    for name, given in schema["properties"].items():
        flat = given | given.get("anyOf", [{}])[0]
        flat |= {"enum": [flat["const"]]} if "const" in flat else {}
        properties[name] = {
            k: flat[k] for k in ("type", "items", "enum", "description") if k in flat
        }
    return properties, schema.get("required", [])


def _function(name: str, about: str, properties: Json, required: Sequence[str]) -> Json:
    """In the form of OpenAI's function calling, which LangChain converts for the others."""
    parameters = {"type": "object", "properties": properties}
    parameters |= {"required": required} if required else {}
    function = {"name": name, "description": about, "parameters": parameters}
    return {"type": "function", "function": function}
