"""`assistant mcp` in a process of its own, driven by the SDK's client.

TEST_MCP_COMMAND names another `assistant` to drive, such as one installed from the wheel.
"""

import asyncio
import json
import os
import sys

import pytest
from click.testing import CliRunner

import assistant
from assistant.cli import main

COPIES = {"figures": ["copies"], "filters": ["book=Moby Dick"]}
HOW_MANY = "How many copies of Moby Dick do we have?"
MOVE = "Move 2 copies of Moby Dick from Central to Hilltop"


@pytest.fixture
def drive(tmp_path):
    """Runs a coroutine function with a client of the library's server."""
    mcp = pytest.importorskip("mcp", reason="install the mcp extra")
    other = os.environ.get("TEST_MCP_COMMAND")
    command, *args = [other] if other else [sys.executable, "-m", "assistant"]

    async def connected(talk):
        server = mcp.StdioServerParameters(
            command=command,
            args=[*args, "--domain", "library", "mcp"],
            env=dict(os.environ),
            cwd=tmp_path,
        )
        async with mcp.Client(mcp.stdio_client(server, errlog=sys.__stderr__)) as client:
            await talk(client)

    return lambda talk: asyncio.run(connected(talk))


async def answer(client, tool, **arguments):
    """The client itself checks the structured result against the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text)["text"] == result.structured_content["text"]
    return result.structured_content


def test_it_serves_the_reading_tools_and_follows_an_import(drive, tmp_path):
    async def talk(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["query", "documents", "due", "ask"]
        arguments = tools["query"].input_schema["properties"]
        assert arguments["figures"]["type"] == "array" and "after" not in arguments

        copies = await answer(client, "query", **COPIES, by=["branch"])
        assert copies["tables"][0]["rows"] == [["Central", 6], ["Riverside", 3], ["Hilltop", 2]]
        assert copies["demo"]
        fine = await answer(client, "documents", text="What is the fine for an overdue book?")
        assert fine["sources"] == [{"document": "lending-policy.md", "section": "Overdue fines"}]

        for tool, given, cause in [
            ("query", {"figures": ["copys"]}, "Did you mean 'copies'?"),
            ("query", {"limit": "many"}, "valid integer"),
            ("ask", {"message": "Hello", "user": "ann"}, "user"),
            ("confirm", {}, "not a valid tool"),
        ]:
            result = await client.call_tool(tool, given)
            assert result.is_error and cause in result.content[0].text

        (tmp_path / "books.csv").write_text("code,title,price\nX1,Tide Tables,7.25\n")
        load = ["--domain", "library", "import", str(tmp_path / "books.csv")]
        assert CliRunner().invoke(main, load).exit_code == 0
        for price in (
            await answer(client, "query", figures=["book.price"], filters=["book=Tide Tables"]),
            await answer(client, "ask", message="What is the price of Tide Tables?"),
        ):
            assert "7.25" in price["text"] and not price["demo"]

    drive(talk)


def test_ask_has_its_own_threads_and_memories_and_never_confirms(drive):
    async def talk(client):
        async def ask(message, thread):
            return await answer(client, "ask", message=message, thread=thread)

        assert (await ask("yes", "desk"))["status"] == "declined"
        assert "Riverside" not in (await ask("What do you remember about me?", "desk"))["text"]

        assert (await ask(HOW_MANY, "own"))["text"].startswith("11 copies")
        assert not (await ask("And at Riverside?", "other"))["text"].startswith("3 copies")
        assert (await ask("And at Riverside?", "own"))["text"].startswith("3 copies")

        preview = await ask(MOVE, "own")
        assert (preview["status"], preview["options"]) == ("confirm", [])
        assert "only a preview" in preview["text"]
        assert (await ask("yes", "own"))["status"] == "declined"
        hilltop = await ask("How many copies of Moby Dick are at Hilltop?", None)
        assert hilltop["text"].startswith("2 copies")

    with assistant.open(domain="library") as library:
        library.ask("My branch is Riverside")
        assert "Riverside" in library.ask("What do you remember about me?").text
        assert library.ask(MOVE, thread="desk").status == "confirm"
        drive(talk)
        # The person's proposal was neither applied nor dropped.
        assert library.ask("yes", thread="desk").status == "answered"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = CliRunner().invoke(main, ["mcp"])
    assert (result.exit_code, result.stdout) == (1, "")
    assert 'pip install ".[mcp]"' in result.stderr
