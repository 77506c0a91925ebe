"""`assistant trace`: replays what a turn did, from its saved trace."""

import json
from collections.abc import Iterator
from contextlib import closing
from textwrap import indent
from typing import Any

import click
from rich.console import Console

from assistant.bootstrap import load_domain, open_current_storage
from assistant.cli.printing import plain
from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.transcript import KEPT_TRACES, Transcript
from assistant.settings import Settings

_MOST_CHARS = 400


@click.command()
@click.option("--thread", help="Look only at this thread.")
@click.option("--back", default=0, type=click.IntRange(0, 10**6), help="Turns before the latest.")
@click.option("--full", is_flag=True, help="Print the exact prompts, and cut nothing short.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole turn as JSON.")
@click.pass_obj
def trace(settings: Settings, thread: str | None, back: int, full: bool, as_json: bool) -> None:
    """Show what the latest turn did: its plan, SQL, passages, errors, time and tokens."""
    with closing(open_current_storage(settings, load_domain(settings))) as storage:
        found = Transcript(storage.state).read(thread, last=back + 1)
    if len(found) <= back:
        where = f" in the thread {thread}" if thread else ""
        raise AssistantError(f"There is no such turn{where}: {len(found)} recorded.")
    exchange, console = found[0], Console(soft_wrap=True)
    if as_json:
        click.echo(exchange.model_dump_json())
        return
    if not exchange.trace:
        raise AssistantError(f"Only the latest {KEPT_TRACES} turns keep their traces.")
    console.print(plain(f"{exchange.user} in {exchange.thread}: {exchange.message}", "bold"))
    for event in exchange.trace:
        if event["event"] in ("node", "afterwards"):
            console.print(plain(f"{event['at']:7.3f} s  {event.get('name', 'afterwards')}", "cyan"))
        else:
            console.print(plain(indent("\n".join(_lines(event, full)), " " * 4)))
    reply = exchange.reply
    console.print(plain(f"{reply.seconds:7.3f} s  {reply.status}: {reply.text}", "bold"))


def _lines(event: dict[str, Any], full: bool) -> Iterator[str]:
    yield event["event"]
    for name, value in event.items():
        if name in ("event", "at") or value in (None, "", [], {}):
            continue
        if name == "messages":
            yield from (_message(each) for each in value) if full else ()
        elif name == "tools" and not full:
            yield f"  tools: {', '.join(each['function']['name'] for each in value)}"
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            short = text if full or len(text) <= _MOST_CHARS else f"{text[:_MOST_CHARS]}…"
            yield f"  {name}: {indent(short, ' ' * 4).lstrip()}"


def _message(message: dict[str, Any]) -> str:
    calls = (call["function"] for call in message.get("tool_calls", ()))
    parts = [message["content"], *(f"{call['name']} {call['arguments']}" for call in calls)]
    return f"  [{message['role']}]\n" + indent("\n".join(filter(None, parts)), " " * 4)
