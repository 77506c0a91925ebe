"""When the planner is unsure, it offers whole questions to pick from."""

import pytest

from assistant.engine.planning import deciding

MESSAGE = "wooden trains sold last month"


@pytest.fixture(autouse=True)
def _never_sure(monkeypatch):
    """So that the tests do not depend on which messages the weights happen to doubt."""
    monkeypatch.setattr(deciding, "ANSWER", 1.1)


def test_a_reading_is_offered_as_a_whole_question_and_not_run(chat):
    assert chat(MESSAGE) == []
    assert (chat.reply.status, chat.reply.options[0]) == (
        "clarify",
        "What is the number of units sold for Wooden Train from 2031-02-01 to 2031-02-28?",
    )


@pytest.mark.parametrize("message", [MESSAGE, "木制小火车上个月卖了多少件"])
def test_the_reading_that_is_clicked_is_answered(chat, message):
    chat(message)
    chat(chat.reply.options[0])
    assert chat.figure == 69


@pytest.mark.parametrize("answer", ["the first one", "1", "第一个"])
def test_a_reading_can_be_picked_by_its_place(chat, answer):
    chat(MESSAGE, answer)
    assert chat.figure == 69


def test_a_picked_reading_is_not_remembered_as_a_rule(chat):
    chat(MESSAGE, "the first one")
    assert chat(MESSAGE) == []


def test_a_no_drops_the_readings(chat):
    assert chat(MESSAGE, "no") == [{"tool": "say", "text": "dropped"}]


@pytest.mark.parametrize(
    "message",
    [
        "How many harmonicas are in York, and how long is their guarantee?",
        "约克的口琴还有多少？每位顾客限购几个？",
    ],
)
def test_a_second_question_is_not_dropped(chat, message):
    steps = chat(message)
    assert len(steps) == 2 or chat.reply.status == "clarify", steps
