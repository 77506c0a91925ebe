"""`assistant eval`: scores the assistant on the domain's golden set."""

import click
from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

from assistant.bootstrap import load_domain, open_runner
from assistant.cli.printing import plain
from assistant.engine.core.errors import AssistantError, unknown_name
from assistant.engine.evaluation.scorecard import Scorecard, Share, run_case, score
from assistant.engine.evaluation.scripts import Script, load_golden
from assistant.player import open_baseline, open_player
from assistant.settings import Settings

_MODEL_REPEATS = 10
_SHORT_MARK = (0.9, 0.05)
_share = click.FloatRange(0, 1)


@click.command()
@click.argument("only", nargs=-1, metavar="[CASE or TOPIC]...")
@click.option("--short", is_flag=True, help="Run the short set once, against the pass mark.")
@click.option("--baseline", is_flag=True, help="Send the model the full history and raw results.")
@click.option("--repeats", type=click.IntRange(1), help="Runs of each case. With a model: 10.")
@click.option("--least-right", type=_share, help="Fail below this share. With --short: 0.9.")
@click.option("--most-wrong", type=_share, help="Fail above this share. With --short: 0.05.")
@click.option("--json", "as_json", is_flag=True, help="Print the scorecard as JSON.")
@click.pass_obj
def evaluate(
    settings: Settings,
    only: tuple[str, ...],
    short: bool,
    baseline: bool,
    repeats: int | None,
    least_right: float | None,
    most_wrong: float | None,
    as_json: bool,
) -> None:
    """Score the golden set, or some of its cases or topics, on a scratch copy of the demo store."""
    if baseline and not settings.model:
        raise AssistantError("--baseline changes what a model is sent. Set ASSISTANT_MODEL.")
    domain = load_domain(settings)
    scripts = _chosen(load_golden(domain), only, short)
    if not scripts:
        raise AssistantError(f"There are no such cases in {domain.data / 'golden'}.")
    repeats = repeats or (_MODEL_REPEATS if settings.model and not short else 1)
    reword = not (settings.model or short)

    with open_player(settings, domain, open_baseline if baseline else open_runner) as player:
        today, progress = player.runner.services.today(), Console(stderr=True)
        quiet = not progress.is_terminal
        pending = track(scripts, "Scoring", console=progress, transient=True, disable=quiet)
        card = score([run_case(script, player.play, repeats, reword) for script in pending])

    if as_json:
        click.echo(card.model_dump_json())
    else:
        planner = (settings.model or "embedded planner") + (", baseline" if baseline else "")
        _print(Console(), card, f"{domain.name}, {planner}, {today}", repeats, reword)
    right, wrong = _SHORT_MARK if short else (0, 1)
    right = right if least_right is None else least_right
    wrong = wrong if most_wrong is None else most_wrong
    if not card.passes(right, wrong):
        raise AssistantError(f"The pass mark is {right:.0%} right and at most {wrong:.0%} wrong.")


def _chosen(scripts: list[Script], only: tuple[str, ...], short: bool) -> list[Script]:
    """A golden set that marks no case as short is short enough as it is."""
    known = {name for script in scripts for name in (script.name, script.topic)}
    if unknown := [name for name in only if name not in known]:
        raise AssistantError(unknown_name("case or topic", unknown[0], known))
    scripts = [script for script in scripts if not only or {script.name, script.topic} & {*only}]
    return [script for script in scripts if short and script.short] or scripts


def _print(console: Console, card: Scorecard, title: str, repeats: int, reword: bool) -> None:
    for miss in card.misses:
        run = "" if miss.first_run else ", in a later run"
        console.print(plain(f"{miss.verdict}: {miss.case}, turn {miss.turn}{run}", "red"))
        for line in (f"> {miss.say}", miss.reply, f"But {'; '.join(miss.reasons)}."):
            console.print(plain(f"  {line}"), soft_wrap=True)
    runs = [f"each of {repeats} runs"] * (repeats > 1) + ["every wording"] * reword
    rows: list[tuple[str, Share | float, str]] = [
        ("Turns completed", card.turns, "The reply passes every check, in the first run"),
        ("Dialogues completed", card.dialogues, "Every turn of the case passes"),
        ("Wrong answers", card.wrong, "It answered or proposed, and failed a check"),
        ("Summary turns", card.summary_turns, "Completed, of the turns that need the summary"),
        ("Stability", card.stability, f"Turns right in {' and '.join(runs) or 'repeated runs'}"),
        ("Model failures", card.stood_in, "The embedded planner was called in, and is scored"),
        ("Tokens a turn", card.tokens_a_turn, "Mean of input plus output, from each reply's usage"),
        ("Model calls a turn", card.model_calls_a_turn, "Mean, from each reply's usage"),
        ("Prompt needed", card.prompt_needed, "Tokens in the blocks that the case needs, of all"),
    ]
    table = Table("Metric", "Score", "Method", box=box.SIMPLE_HEAD, title=plain(title, "bold"))
    table.columns[1].no_wrap = True
    for name, value, method in rows:
        table.add_row(name, _written(value), method)
    console.print(table)
    topics = (f"{topic} {share.part}/{share.whole}" for topic, share in card.topics.items())
    console.print(plain(f"By topic: {', '.join(topics)}"))


def _written(value: Share | float) -> str:
    if not isinstance(value, Share):
        return f"{value:,.1f}"
    return f"{value.ratio:.1%} ({value.part:,}/{value.whole:,})" if value.whole else "not measured"
