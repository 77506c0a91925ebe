"""`assistant demo`: plays scripted conversations, and checks each reply."""

import click
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from assistant.bootstrap import load_domain
from assistant.cli.printing import plain, set_reply
from assistant.engine.core.errors import AssistantError, unknown_name
from assistant.engine.core.reply import Language
from assistant.engine.evaluation.checks import Played
from assistant.engine.evaluation.scripts import Script, load_demos
from assistant.settings import Settings

_MOST_ROWS = 8


@click.command()
@click.argument("name", required=False)
@click.option(
    "--language", type=click.Choice(["en", "zh"]), default="en", help="The language to ask in."
)
@click.pass_obj
def demo(settings: Settings, name: str | None, language: Language) -> None:
    """List the demos, or play one or `all` on a scratch copy of the demo store."""
    domain, console = load_domain(settings), Console()
    demos = {script.name: script for script in load_demos(domain)}
    if not demos:
        raise AssistantError(f"There are no demo scripts in {domain.data / 'demos'}.")
    if name is None:
        _list(console, list(demos.values()))
        return
    if name not in (*demos, "all"):
        raise AssistantError(unknown_name("demo", name, [*demos, "all"]))

    from assistant.player import open_player

    right = []
    with open_player(settings, domain) as player:
        for script in [demos[name]] if name in demos else demos.values():
            console.rule(plain(f"{script.name}: {script.title}", "bold"), align="left")
            for played in player.play(script.in_language(language)):
                _show(console, played)
                right.append(not played.misses)
            console.print()
    console.print(plain(f"{sum(right)} of {len(right)} replies were as expected.", "bold"))
    if not all(right):
        raise SystemExit(1)


def _list(console: Console, demos: list[Script]) -> None:
    listed = Table.grid(padding=(0, 3))
    for script in demos:
        listed.add_row(plain(script.name, "cyan"), plain(script.title))
    console.print(listed)
    console.print("\nPlay one with: assistant demo NAME, or all with: assistant demo all")


def _show(console: Console, played: Played) -> None:
    console.print()
    if played.line.note:
        console.print(plain(f"# {played.line.note}", "dim italic"))
    console.print(plain(f"> {played.line.say}", "bold cyan"))
    below = [*set_reply(played.exchange.reply, _MOST_ROWS), plain(_route(played), "dim")]
    below += [plain(f"fault: {fault['error']}", "yellow") for fault in played.events("fault")]
    if played.line.needs == "summary":
        summary = "\n".join(each.text for each in played.state["summary_messages"])
        below.append(plain("summary_messages: " + summary.replace("\n", " | "), "dim"))
    below += [plain(f"MISS: {miss}", "bold red") for miss in played.misses]
    for part in below:
        console.print(Padding.indent(part, 2))


def _route(played: Played) -> str:
    nodes = " → ".join(node["name"] for node in played.events("node"))
    errors = played.state.get("error_count")
    facts = [f"{played.exchange.reply.seconds:.2f} s", f"error_count {errors}" if errors else ""]
    return f"{nodes} ({', '.join(filter(None, facts))})"
