"""Playing scripts, scoring them, and the commands that do both."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from assistant.cli import main
from assistant.domains.library import DOMAIN
from assistant.engine.evaluation.scorecard import Share, run_case, score
from assistant.engine.evaluation.scripts import Script
from assistant.player import Faults, Player, open_player
from tests.engine.chat_model.server import Fails, ModelServer, calls
from tests.scripted import Chat

MOBY_DICK = {"say": "How many copies of Moby Dick do we have?", "figure": 11}
MOVE = {"say": "Move 2 copies of Moby Dick from Central to Hilltop", "status": "confirm"}
AT_CENTRAL = "SELECT copies FROM copies WHERE book = 'B01' AND branch = 'CEN'"


def script(*turns, name="case"):
    return Script.model_validate({"name": name, "turn": turns})


@pytest.fixture
def player(library):
    faults = Faults()
    return Player(Chat(library, before_step=faults).runner, faults)


def verdicts(player, *turns):
    return [played.verdict for played in player.play(script(*turns))]


def test_a_miss_is_wrong_only_when_it_was_given_as_an_answer(player):
    turns = [MOBY_DICK, MOBY_DICK | {"figure": 12}, {"say": "Tell me a joke", "figure": 1}]
    assert verdicts(player, *turns) == ["right", "wrong", "unanswered"]


def test_what_a_script_writes_is_taken_back(player):
    turns = [MOVE, {"say": "yes", "database": {"sql": AT_CENTRAL, "equals": 4}}]
    assert verdicts(player, *turns) + verdicts(player, *turns) == ["right"] * 4


def test_a_fault_lasts_for_its_own_turn(player):
    retried = MOBY_DICK | {"fault": {"kind": "busy", "times": 2}, "errors": 2}
    failed = {"say": MOBY_DICK["say"], "status": "fallback"}
    limit = failed | {"fault": {"kind": "busy", "times": 9}, "errors": 3}
    slow = failed | {"fault": {"kind": "slow"}, "timeout": 0.3}
    assert verdicts(player, retried, limit, slow, MOBY_DICK | {"errors": 0}) == ["right"] * 4


def test_the_scorecard_counts_turns_dialogues_and_wordings(player):
    steady = MOBY_DICK | {"paraphrases": ["Number of copies of Moby Dick"]}
    shaky = MOBY_DICK | {"paraphrases": ["Copies of Moby Dick", "Copies of Emma"]}
    scripts = [script(steady, shaky), script(MOBY_DICK, MOBY_DICK | {"figure": 1}, name="bad")]
    card = score([run_case(each, player.play, reword=True) for each in scripts])
    shares = (card.turns, card.dialogues, card.wrong, card.stability)
    assert [(share.part, share.whole) for share in shares] == [(3, 4), (1, 2), (1, 4), (1, 2)]
    assert [(miss.case, miss.turn, miss.first_run) for miss in card.misses] == [
        ("case", 2, False),
        ("bad", 2, True),
    ]
    assert (card.tokens_a_turn, card.prompt_needed.ratio) == (0, None)
    assert [card.passes(*mark) for mark in [(0.75, 0.25), (0.8, 1), (0, 0.2)]] == [
        True,
        False,
        False,
    ]


def test_with_a_model_tokens_and_repeats_are_measured(settings, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    right, wrong = (
        calls("query", figures=[name], filters=["book=B01"]) for name in ("copies", "holds")
    )
    with closing(ModelServer()) as server:
        server.will(right, right, right, wrong)
        modelled = settings.model_copy(update={"model": "openai:x", "base_url": server.url})
        with open_player(modelled, DOMAIN) as player:
            case = run_case(script(MOBY_DICK, MOBY_DICK), player.play, repeats=2)
    card = score([case])
    assert (card.tokens_a_turn, card.model_calls_a_turn) == (110, 1)
    assert (card.stability, card.stood_in.part) == (Share(part=1, whole=2), 0)
    blocks = [prompt["blocks"] for played in case.first for prompt in played.events("prompt")]
    assert card.prompt_needed.whole == sum(sum(each.values()) for each in blocks)
    # The second turn stands alone, so the history that it was sent was not needed.
    assert 0 < card.prompt_needed.part <= card.prompt_needed.whole - blocks[1]["recent"]


def test_turns_that_the_embedded_planner_took_over_are_counted_apart(settings):
    with closing(ModelServer()) as server:
        server.will(Fails(401))
        modelled = settings.model_copy(update={"model": "openai:x", "base_url": server.url})
        with open_player(modelled, DOMAIN) as player:
            card = score([run_case(script(MOBY_DICK), player.play)])
    assert card.turns == card.stood_in == Share(part=1, whole=1)


def test_a_domain_with_no_tables_of_its_own_plays_on_its_database(library, settings):
    url = str(library.services.storage.data.url)
    external = replace(DOMAIN, schema=None, demo_data=None)
    with open_player(settings.model_copy(update={"database_url": url}), external) as player:
        assert verdicts(player, MOBY_DICK) == ["right"]


@pytest.fixture
def run(monkeypatch):
    """Runs a command on the library, with these scripts as its demos and its golden set."""

    def run(command, *scripts):
        for loader in ("demo.load_demos", "evaluate.load_golden"):
            monkeypatch.setattr(f"assistant.cli.{loader}", lambda _: list(scripts))
        return CliRunner().invoke(main, f"--domain library {command}", catch_exceptions=False)

    return run


GOOD, BAD = script(MOBY_DICK, name="good"), script(MOBY_DICK | {"figure": 1}, name="bad")


def test_demo_lists_plays_and_exits_non_zero_on_a_miss(run, settings):
    assert run("demo", GOOD, BAD).stdout.split()[:2] == ["good", "bad"]
    assert "Did you mean 'good'?" in run("demo god", GOOD).stderr
    assert run("demo good", GOOD, BAD).exit_code == 0
    result = run("demo all", GOOD, BAD)
    assert result.exit_code == 1
    assert "MISS: the first figure is 11.0, not 1.0" in result.stdout
    assert not any(settings.home.iterdir())


def test_the_short_run_fails_below_its_pass_mark(run):
    result = run("eval --short --json", GOOD.but(short=True), BAD)
    assert (result.exit_code, json.loads(result.stdout)["turns"]) == (0, {"part": 1, "whole": 1})
    result = run("eval --short", GOOD, BAD)
    assert result.exit_code == 1
    assert "50.0% (1/2)" in result.stdout
    assert "The pass mark is 90% right" in result.stderr


def test_eval_names_what_it_cannot_run(run):
    assert "Set ASSISTANT_MODEL" in run("eval --baseline", GOOD).stderr
    assert "Did you mean 'good'?" in run("eval goood", GOOD).stderr
    assert "no such cases" in run("eval").stderr
