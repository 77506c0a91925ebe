"""`assistant ask` and `assistant chat`."""

import sys
from contextlib import suppress

import click
from pydantic import BaseModel, ValidationError
from rich.console import Console

from assistant.api import Assistant, AssistantError, Reply
from assistant.cli import DEMO_NOTE
from assistant.cli.printing import print_reply
from assistant.engine.core.errors import PassingFault
from assistant.engine.core.turn import DEFAULT_USER
from assistant.settings import Settings

_thread = click.option("--thread", help="Go on with this thread. Default: a new one.")
_user = click.option("--user", default=DEFAULT_USER, help="Whose memories to use.")


class _Line(BaseModel, coerce_numbers_to_str=True):
    message: str
    thread: str | None = None
    user: str | None = None


@click.command()
@click.argument("text")
@_thread
@_user
@click.option("--json", "as_json", is_flag=True, help="Print the reply object.")
@click.pass_obj
def ask(settings: Settings, text: str, thread: str | None, user: str, as_json: bool) -> None:
    """Answer one message."""
    with Assistant(settings) as assistant:
        _note_demo(assistant)
        reply = assistant.ask(text, thread=thread, user=user)
    if as_json:
        click.echo(reply.model_dump_json())
    else:
        print_reply(Console(), reply)


@click.command()
@_thread
@_user
@click.option(
    "--jsonl", is_flag=True, help='Read {"thread", "message", "user"} lines; write replies.'
)
@click.pass_obj
def chat(settings: Settings, thread: str | None, user: str, jsonl: bool) -> None:
    """Chat in the terminal until the input ends (Ctrl-D)."""
    with Assistant(settings) as assistant:
        _note_demo(assistant)
        if jsonl:
            for line in sys.stdin:
                click.echo(_answer_line(assistant, line, thread, user).model_dump_json())
            return
        with suppress(ImportError):
            import readline  # noqa: F401  Gives input() editing and history, where there is one.
        console = Console()
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                if (message := input("> ")).strip():
                    print_reply(console, _answer(assistant, message, thread, user))


def _answer_line(assistant: Assistant, text: str, thread: str | None, user: str) -> Reply:
    """Every line gets a reply, a broken one too, so that replies stay in step with lines."""
    try:
        line = _Line.model_validate_json(text.lstrip("\ufeff"))
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join([*map(str, first["loc"]), first["msg"]])
        return Reply(status="declined", text=f"Cannot read this line. {problem}.", language="en")
    return _answer(assistant, line.message, line.thread or thread, line.user or user)


def _answer(assistant: Assistant, message: str, thread: str | None, user: str) -> Reply:
    """An error ends its own turn, and never the chat."""
    try:
        return assistant.ask(message, thread=thread, user=user)
    except PassingFault as fault:
        return Reply(status="fallback", text=str(fault), language="en")
    except AssistantError as error:
        return Reply(status="declined", text=str(error), language="en")


def _note_demo(assistant: Assistant) -> None:
    if assistant.is_demo:
        click.echo(DEMO_NOTE, err=True)
