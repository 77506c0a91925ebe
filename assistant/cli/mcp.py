"""`assistant mcp`. The server is imported late, because its SDK is an extra."""

import asyncio
import sys
from contextlib import closing, redirect_stdout
from importlib.util import find_spec

import click

from assistant.agent.context import check_name
from assistant.engine.core.errors import AssistantError
from assistant.hosting import Host
from assistant.settings import Settings


@click.command()
@click.option("--user", default="mcp", help="Whose memories to use. Default: mcp.")
@click.pass_obj
def mcp(settings: Settings, user: str) -> None:
    """Serve the reading tools and `ask` to an MCP client, on standard input and output."""
    if not find_spec("mcp"):
        raise AssistantError('This needs the mcp extra. In the checkout, run: pip install ".[mcp]"')
    from assistant.cli.mcp_server import Handlers, serve

    check_name("user", user)
    with redirect_stdout(sys.stderr):  # A domain's code may print as it loads.
        host = Host(settings)
    with closing(host):
        asyncio.run(serve(Handlers(host, user)))
