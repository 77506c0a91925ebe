"""Every question that a built-in domain can offer as a button is understood."""

import uuid

import pytest

from assistant.engine.core.algebra import Query, parts
from assistant.engine.domain.small_talk import starters
from tests.domains.retail.planning.conftest import shop  # noqa: F401

# The thread in which a button is pressed, by its topic. Other buttons stand alone.
BEFORE = {
    "revenue": "revenue last month",
    "units": "units sold last month",
    "copies": "How many copies of Treasure Island are there?",
    "on_shelf": "How many copies of Treasure Island are on the shelf?",
    "loans": "How many loans were there last month?",
}
NAMES = {
    "product": ("product", "T20"),
    "location": ("location", "YRK"),
    "from": ("location", "BAT"),
    "to": ("location", "YRK"),
    "order": ("order", "KT-4410"),
    "book": ("book", "B02"),
}
# The tool, or a part of the query, that a button asks for, where that is not the button's name.
MEANS = {
    "stock": "on_hand",
    "shelf": "on_shelf",
    "trend": "week",
    "compare": "change",
    "transit": "transfer",
}


@pytest.fixture(params=["shop", "library"])
def runner(request):
    return request.getfixturevalue(request.param)


def send(runner, *messages):
    thread = uuid.uuid4().hex
    return [runner.run(each, thread, runner.new_turn(thread)) for each in messages if each][-1]


def asked_for(exchange):
    """The tools, rows, figures and conditions of the turn's plan."""
    plan = next(event["plan"] for event in exchange.trace if event["event"] == "plan")
    found = set()
    for step in plan.get("steps", []):
        inner = parts(Query(**step)) if step["tool"] == "query" else ()
        found |= {getattr(each, key, "") for each in inner for key in ("name", "kind", "record")}
        found |= {step["tool"], *step.get("by", ())}
    return found


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_starter_is_understood(runner, language):
    with runner.services.reading(language, runner.new_turn()) as context:
        questions = starters(context)
    assert len(questions) > 2
    asked = {question: asked_for(send(runner, question)) for question in questions}
    assert [question for question, found in asked.items() if found <= {"say"}] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_next_question_asks_for_what_it_is_named_after(runner, language):
    domain, naming = runner.services.domain, runner.services.naming(language)
    names = {slot: naming.name(*key) for slot, key in NAMES.items() if key[0] in domain.dimension}
    buttons = {}
    # The buttons that take up all the advice carry their step, so no planner reads them.
    for template in (t for t in domain.templates if t.startswith("next.") and t[-4:] != ".all"):
        topic, name = template.removesuffix(".take").split(".")[1:]
        question = naming.words.say(template, quantity=5, here="", **names)
        buttons[BEFORE.get(topic), question] = MEANS.get(name, name).removeprefix("run_")
    assert len(buttons) > 5
    turns = {messages: send(runner, *messages) for messages in buttons}
    asked = {messages: asked_for(turn) for messages, turn in turns.items()}
    assert {key: found for key, found in asked.items() if buttons[key] not in found} == {}
    if domain.name == "library":  # The toy shop has too little data for some answers.
        assert {turn.reply.status for turn in turns.values()} == {"answered"}
