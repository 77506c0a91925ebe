import json
import logging

import pytest

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError
from tests.engine.chat_model.server import Fails, Hangs, Says, calls

QUESTION = "how many copies of Moby Dick do we have"
PLAN = calls("query", figures=["copies"], filters=["book=B01"])
STANDBY = "The built-in planner answered instead."
KEY = "sk-made-up-for-this-test"


@pytest.mark.parametrize(
    "fault",
    [
        Fails(429, headers={"Retry-After": "7"}),
        Fails(429, headers={"Retry-After": "60", "Retry-After-Ms": "7000"}),
        Fails(429, "Quota exceeded: RequestsPerMinute", details={"retryDelay": "7s"}),
    ],
)
def test_a_429_is_retried_after_the_wait_that_it_asks_for(chat, fault):
    waits = []
    turn = chat.runner.new_turn()
    turn.deadline.sleep = waits.append
    chat.server.will(fault, PLAN)
    reply = chat.runner.run(QUESTION, chat.thread, turn).reply
    assert (reply.text, waits, chat.state["error_count"]) == ("11 copies (Moby Dick).", [7], 1)


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_past_the_deadline_is_not_waited_for(chat, wait):
    reply = chat.say(QUESTION, Fails(429, headers={"Retry-After": wait}))
    assert reply.text.startswith("11 copies") and reply.text.endswith(STANDBY)


def test_after_three_500s_the_embedded_planner_answers_and_says_so(chat):
    reply = chat.say(QUESTION, *[Fails(500)] * 3)
    assert reply.text == f"11 copies (Moby Dick).\nThe chat model is not available. {STANDBY}"
    assert (reply.status, chat.state["error_count"]) == ("answered", 3)
    assert STANDBY not in chat.say(QUESTION, PLAN).text


def test_the_fallback_goes_out_when_the_embedded_planner_would_have_to_ask(chat):
    reply = chat.say("福尔摩斯有几本", *[Fails(500)] * 3)
    assert (reply.status, reply.text) == ("fallback", "暂时无法完成，请稍后再试")


def test_a_bad_key_is_named_at_once_and_written_nowhere(open_chat, settings, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    chat = open_chat()
    answered = chat.say(QUESTION, Fails(401, f"Incorrect API key: {KEY}"))
    fell_back = chat.say("how many copies of Sherlock Holmes", Fails(401, KEY))
    chat.say(QUESTION, Fails(500, f"while handling Bearer {KEY}"), PLAN)
    assert "Check OPENAI_API_KEY" in answered.text and answered.usage.model_calls == 1
    assert "Check OPENAI_API_KEY" in fell_back.text and fell_back.status == "fallback"
    assert chat.server.keys[0] == f"Bearer {KEY}"
    saved = b"".join(path.read_bytes() for path in settings.home.rglob("*") if path.is_file())
    assert b"Bearer [key]" in saved
    assert KEY.encode() not in saved and KEY not in caplog.text


def test_an_unknown_model_is_named_at_once(chat):
    assert "Check ASSISTANT_MODEL" in chat.say(QUESTION, Fails(404)).text


def test_a_hang_is_hung_up_on_in_time_for_the_embedded_planner(chat):
    chat.say(QUESTION, PLAN)
    chat.new_thread()
    chat.server.will(hang := Hangs())
    turn = chat.runner.new_turn()
    turn.deadline = Deadline(3)
    reply = chat.runner.run(QUESTION, chat.thread, turn).reply
    assert reply.text.startswith("11 copies") and reply.text.endswith(STANDBY)
    assert hang.hung_up.wait(10)


def test_a_stopped_call_is_one_fault_and_not_the_model_s(chat):
    turn = chat.runner.new_turn()
    chat.server.otherwise = lambda body: turn.deadline.stop() or Hangs()
    exchange = chat.runner.run(QUESTION, chat.thread, turn)
    events = [each["event"] for each in exchange.trace]
    assert (exchange.reply.status, events.count("fault")) == ("fallback", 1)
    assert "standby" not in events


def test_a_cut_stream_is_retried_and_its_half_plan_never_runs(chat):
    cut = Says(calls=(("query", '{"figures": ["copies"]'),), finish=None)
    assert chat.say(QUESTION, cut, PLAN).text == "11 copies (Moby Dick)."
    assert [each["fault"] for each in chat.events("fault")] == ["passing"]


@pytest.mark.parametrize(
    "answer",
    [
        Says('Here:\n```json\n{"name": "query", "arguments": ARGS}\n```'),
        Says('<think>Hm.</think><tool_call>{"name": "query", "arguments": ARGS}</tool_call>'),
        Says(calls=(("query", "```json\nARGS\n```"),)),
    ],
)
def test_fenced_json_is_read(chat, answer):
    arguments = json.dumps(PLAN.calls[0][1])
    fenced = tuple((name, text.replace("ARGS", arguments)) for name, text in answer.calls)
    reply = chat.say(QUESTION, Says(answer.text.replace("ARGS", arguments), fenced))
    assert (reply.text, chat.state["error_count"]) == ("11 copies (Moby Dick).", 0)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (Says(calls=(("query", '{"figures": ["copies"], "incl'),)), "not a JSON object"),
        (Says(calls=(("query", '{"figures": ["cop\\u0000"]}'),)), "not a JSON object"),
        (calls("task", name="confirm"), "'confirm' is not a valid tool"),
        (calls("say", text="dropped"), "text: Input should be"),
        (calls("query", figures=["copies +"]), "expected the end at '+'"),
        (calls("query", figures=["copy"], filters=["book=B01"]), "Did you mean 'copies'?"),
        (calls("query", figures=["copies"], limit="many"), "limit: Input should be"),
        (calls("query", figures=["copies"]), "leaves out 'Moby Dick'"),
        (calls("query", figures=["copies"], filters=["book=B02"]), "'B02' has not come up"),
    ],
)
def test_an_invalid_plan_goes_back_as_the_result_of_its_call(chat, answer, error):
    assert chat.say(QUESTION, answer, PLAN).text == "11 copies (Moby Dick)."
    result = chat.server.requests[1]["messages"][-1]
    assert (result["role"], result["tool_call_id"]) == ("tool", "id0000001")
    assert error in result["content"] and chat.state["error_count"] == 1


@pytest.mark.parametrize("name", ["run sql!", "confirm", "sql"])
def test_a_call_to_an_undeclared_tool_goes_back_as_text(chat, name):
    assert chat.say(QUESTION, calls(name, text="SELECT 1"), PLAN).text == "11 copies (Moby Dick)."
    result = chat.server.requests[1]["messages"][-1]
    assert result["role"] == "user" and "is not a valid tool" in result["content"]


def test_prose_in_place_of_a_plan_is_never_shown(chat):
    reply = chat.say(QUESTION, Says("You have 500 copies."), Says(""), Says(calls=PLAN.calls * 4))
    assert reply.text == f"11 copies (Moby Dick).\nThe chat model gave no usable plan. {STANDBY}"


def test_a_tools_error_goes_back_to_the_model(open_chat):
    def break_holds(request, _context):
        if request.figures[0].name == "holds":
            raise RuntimeError("no such table: holds\n[parameters: private]")

    chat = open_chat(before_step=break_holds)
    broken = calls("query", figures=["holds"], filters=["book=B01"])
    assert chat.say(QUESTION, broken, PLAN).text == "11 copies (Moby Dick)."
    result = chat.server.requests[1]["messages"][-1]
    assert result["content"] == "Error: the tool failed: no such table: holds"
    assert chat.state["error_count"] == 1


@pytest.mark.parametrize(
    "words", ["context_length_exceeded", "the request exceeds the available context size"]
)
def test_context_overflow_shrinks_the_prompt_but_never_its_rules(chat, words):
    chat.say(QUESTION, PLAN)
    reply = chat.say(QUESTION, Fails(400, words), Fails(400, words), PLAN)
    first, second, third = (each["blocks"] for each in chat.events("prompt"))
    assert sum(first.values()) > sum(second.values()) > sum(third.values())
    assert third == {name: first[name] for name in ("tools", "rules", "names", "question")}
    assert reply.text == "11 copies (Moby Dick)."


def test_a_context_too_small_for_anything_is_named(chat):
    chat.server.otherwise = lambda _: Fails(400, "maximum context length is 10 tokens")
    assert "context is too small" in chat.say(QUESTION).text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "gpt"}, "provider:name"),
        ({"base_url": None}, "Set OPENAI_API_KEY"),
        ({"base_url": "localhost"}, "must start with http"),
        ({"model": "nobody:x"}, "Cannot use nobody:x"),
    ],
)
def test_a_bad_setting_is_named_before_any_turn(open_chat, changes, message):
    with pytest.raises(AssistantError, match=message):
        open_chat(**changes)


@pytest.mark.parametrize(
    ("provider", "field", "value"),
    [("deepseek", "thinking", {"type": "disabled"}), ("dashscope", "enable_thinking", False)],
)
def test_a_compatible_service_gets_its_own_key(open_chat, monkeypatch, provider, field, value):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    chat = open_chat(model=f"{provider}:some-model")
    chat.server.extra_fields.add(field)
    chat.say(QUESTION, PLAN)
    assert (chat.server.keys, chat.server.requests[0][field]) == ([f"Bearer {KEY}"], value)
