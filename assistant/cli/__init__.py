"""The `assistant` command. Each subcommand is imported only when it is run."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from assistant.engine.core.errors import AssistantError, PassingFault

DEMO_NOTE = "Using the synthetic demo data. Load your own with: assistant import"

# Name: its module, its function there, and its line in --help.
_COMMANDS = {
    "ui": ("page", "ui", "Serve the chat page. This is the default."),
    "ask": ("chat", "ask", "Answer one message."),
    "chat": ("chat", "chat", "Chat in the terminal, or over JSON lines."),
    "mcp": ("mcp", "mcp", "Serve an MCP client, on standard input and output."),
    "demo": ("demo", "demo", "List or play scripted conversations."),
    "import": ("data", "import_files", "Load tables from files or folders."),
    "export": ("data", "export", "Write a table or a report as CSV."),
    "docs": ("docs", "docs", "Add, list or remove documents."),
    "eval": ("evaluate", "evaluate", "Score the assistant on the domain's golden set."),
    "trace": ("trace", "trace", "Show what a turn did."),
    "users": ("users", "users", "Add, list or remove logins for the page."),
    "backup": ("backup", "backup", "Save a home to one file."),
    "restore": ("backup", "restore", "Fill a home from a backup."),
    "new-domain": (
        "new_domain",
        "new_domain",
        "Write a domain, or draft one from a database.",
    ),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, function, _ = _COMMANDS[cmd_name]
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry[2]) for name, entry in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (AssistantError, PassingFault) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--home", metavar="FOLDER", help="Folder for all state.")
@click.option("--config", metavar="FILE", help="TOML file of settings.")
@click.option("--domain", metavar="NAME", help="A domain's name or folder.")
@click.option("--today", metavar="YYYY-MM-DD", help="Fix today's date.")
@click.option("--model", metavar="PROVIDER:NAME", help="Plan with a chat model.")
@click.option("--base-url", metavar="URL", help="The chat model's endpoint.")
@click.option("--timeout", metavar="SECONDS", help="Time allowed for a whole turn.")
@click.version_option(package_name="inventory-assistant")
@click.pass_context
def main(ctx: click.Context, /, **flags: str | None) -> None:
    """Ask about stock, sales, arrivals and policy, in English or Chinese."""
    from assistant.settings import load_settings

    # The libraries make a great many lasting objects. By default, Python searches them for garbage
    # again and again as they load, and once more on exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    ctx.obj = load_settings(flags)
    if ctx.invoked_subcommand is None:
        from assistant.cli.page import ui

        ctx.invoke(ui)
