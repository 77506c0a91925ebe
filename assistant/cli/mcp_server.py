"""The MCP server: the reading tools and `ask`, for one user who can never confirm a write."""

import asyncio
import sys
import uuid
from contextlib import redirect_stdout
from importlib.metadata import version

from mcp import stdio_server, types
from mcp.server import Server
from pydantic import BaseModel, Field, ValidationError

from assistant.agent.runner import Runner
from assistant.agent.tools import langchain_tools
from assistant.engine.core.errors import AssistantError, PassingFault, unknown_name
from assistant.engine.core.plan import Json
from assistant.engine.core.reply import Reply, Source
from assistant.engine.core.result import Result
from assistant.hosting import Host

_ASK = "ask"
_CANNOT_CONFIRM = "This is only a preview. A person must make the change on the page or in the CLI."


class Question(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """Ask about the data or documents in plain English or Chinese. It cannot change the data."""

    message: str
    thread: str | None = Field(default=None, description="Any name. Follow-ups use the same one")


class Answer(Reply):
    demo: bool = Field(description="True if this is synthetic demo data, and not the user's own")


class Handlers:
    """Each request takes the host's current runner, and so follows an import out of the demo."""

    def __init__(self, host: Host, user: str) -> None:
        self._host, self._user, self._thread = host, user, uuid.uuid4().hex

    async def list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        runner = await asyncio.to_thread(self._host.runner)
        tools = {
            each.name: _listed(each.name, each.description, each.get_input_jsonschema())
            for each in langchain_tools(runner.services)
        }
        tools[_ASK] = _listed(_ASK, Question.__doc__, Question.model_json_schema())
        return types.ListToolsResult(tools=[*tools.values()])

    async def call_tool(
        self, _context: object, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            runner, given = await asyncio.to_thread(self._host.runner), call.arguments or {}
            if call.name == _ASK:
                reply = await self._ask(runner, Question.model_validate(given))
            else:
                reply = await self._read(runner, call.name, given)
        except (AssistantError, PassingFault, ValidationError) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        answer = Answer(**dict(reply), demo=runner.services.storage.demo)
        return types.CallToolResult(
            content=[types.TextContent(text=answer.model_dump_json(exclude_defaults=True))],
            structured_content=answer.model_dump(mode="json"),
        )

    async def _ask(self, runner: Runner, question: Question) -> Reply:
        # The caller's name for a thread is hashed with the user, so it never names another's.
        name = ascii(("mcp", self._user, question.thread or self._thread))
        thread, turn = uuid.uuid5(uuid.NAMESPACE_OID, name).hex, runner.new_turn(self._user)
        turn.may_confirm = turn.may_send = False
        try:
            reply = (await asyncio.to_thread(runner.run, question.message, thread, turn)).reply
        except asyncio.CancelledError:
            turn.deadline.stop()
            raise
        if reply.status == "confirm":
            reply.text, reply.options = f"{reply.text}\n{_CANNOT_CONFIRM}", []
        return reply

    async def _read(self, runner: Runner, name: str, given: Json) -> Reply:
        tools = {each.name: each for each in langchain_tools(runner.services, self._user)}
        if name not in tools:
            raise AssistantError(unknown_name("tool", name, [*tools, _ASK]))
        message = await tools[name].ainvoke({"type": "tool_call", "id": name, "args": given})
        if message.status == "error":
            raise AssistantError(message.text)
        result = Result.model_validate(message.artifact)
        sources = [Source(document=p.document, section=p.section) for p in result.passages]
        shown = result.model_dump(include={"status", "text", "tables", "options"})
        return Reply(**shown, sources=sources, language="en")


async def serve(handlers: Handlers) -> None:
    """Until standard input ends."""
    server = Server(
        "inventory-assistant",
        version=version("inventory-assistant"),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )
    async with stdio_server() as (reading, writing):
        # Otherwise a print would wait in the buffer, and reach the client when the server ends.
        with redirect_stdout(sys.stderr):
            await server.run(reading, writing, server.create_initialization_options())


def _listed(name: str, description: str | None, schema: Json) -> types.Tool:
    schema["properties"].pop("after", None)  # It names an earlier step of a plan, and none exists.
    return types.Tool(
        name=name,
        description=description,
        input_schema=schema,
        output_schema=Answer.model_json_schema(),
        # `ask` saves its thread, and may save or erase this user's memories.
        annotations=types.ToolAnnotations(read_only_hint=name != _ASK, open_world_hint=False),
    )
