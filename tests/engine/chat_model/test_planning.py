import re
import threading

import pytest
from click.testing import CliRunner

from assistant.cli import main
from tests.engine.chat_model.server import Says, calls

MOVE = "move 2 copies of Moby Dick from Central to Hilltop"
MOVING = calls("task", name="move_copies", filters=["book=B01", "from=CEN", "to=HIL"], quantity=2)


def copies(*books, **more):
    return calls("query", figures=["copies"], filters=["book=" + "|".join(books)], **more)


def prompt_of(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def test_a_plain_question_takes_one_call_and_needs_no_key(chat):
    reply = chat.say("白鲸有几本", copies("B01"))
    assert reply.language == "zh" and "11" in reply.text
    assert reply.usage.model_dump() == {"model_calls": 1, "input_tokens": 100, "output_tokens": 10}


def test_the_trace_holds_the_exact_prompt(open_chat):
    chat = open_chat()
    chat.say("how many copies of Moby Dick", copies("B01"))
    (prompt,), (sent,) = chat.events("prompt"), chat.server.requests
    assert (prompt["messages"], prompt["tools"]) == (sent["messages"], sent["tools"])
    shown = CliRunner().invoke(main, ["--domain", "library", "trace", "--full"]).output
    assert all(part in shown for part in ("search_or_query", "<question>", "SELECT", "11 copies"))
    assert "no such turn" in CliRunner().invoke(main, "--domain library trace --back 1").output


def test_prompts_share_their_tools_and_rules_and_hold_only_the_names_said(chat):
    chat.say("how many copies of Moby Dick", copies("B01"))
    chat.say(MOVE, MOVING)
    first, second = chat.server.requests
    assert '"Moby Dick": book=B01' in prompt_of(first) and "Emma" not in prompt_of(first)
    assert (first["messages"][0], first["tools"]) == (second["messages"][0], second["tools"])
    assert "move_copies: " in prompt_of(second)


def test_the_embedded_planner_is_not_asked(chat, monkeypatch):
    monkeypatch.setattr(type(chat.runner.services.standby), "plan", None)
    gap = calls("query", figures="copies[branch=CEN] - copies[branch=HIL]", filters="book=B01")
    reply = chat.say("how many more Moby Dick has Central than Hilltop", gap)
    assert (re.findall(r"\d+", reply.text)[0], reply.usage.model_calls) == ("4", 1)


def test_hints_list_every_match_and_no_ordinary_word(chat):
    reply = chat.say("kindly tot up the Sherlock Holmes copies", copies("Sherlock Holmes*"))
    names = prompt_of(chat.server.requests[0]).partition("\n<names>")[2].partition("</names>")[0]
    assert "B10" in names and "B11" in names and "kindly" not in names and "ask" not in names
    assert reply.status == "answered"
    assert sorted(chat.state["focus"]["request"]["include"]["book"]) == ["B10", "B11"]


@pytest.mark.parametrize(
    ("message", "name", "status", "text"),
    [
        ("copies of moby dick?", "Moby Dick", "answered", "11 copies"),
        ("copies of Sherlock Holmes?", "Sherlock Holmes", "clarify", "Which do you mean"),
        ("copies of Ulysses?", "Ulysses", "clarify", "I can't find “Ulysses”"),
        ("copies of the one with the whale?", "Moby Dick", "clarify", "Which book?"),
        ("copies of the one with the whale?", "B99", "clarify", "Which book?"),
    ],
)
def test_code_finds_a_name_or_asks_about_it(chat, message, name, status, text):
    reply = chat.say(message, copies(name))
    assert reply.status == status and reply.text.startswith(text)


def test_a_name_that_is_left_out_again_after_a_reminder_was_an_ordinary_word(chat):
    everything = calls("query", figures=["copies"])
    reply = chat.say("my colleague Emma asks how many copies we own", everything, everything)
    assert reply.status == "answered" and "Emma" not in reply.text


def test_only_the_user_confirms_and_no_model_is_asked(open_chat):
    chat = open_chat()
    assert chat.say(MOVE, MOVING).status == "confirm"
    done = chat.say("yes")
    assert (done.status, done.usage.model_calls) == ("answered", 0)
    assert "already made" in chat.say("yes").text


def test_code_asks_for_what_a_tool_still_needs(chat):
    reply = chat.say("move 2 Moby Dick", calls("move_copies", filters=["book=B01"], quantity=2))
    assert (reply.status, reply.options) == ("clarify", ["Central", "Hilltop", "Riverside"])


def test_a_model_may_not_choose_among_matches(chat):
    reply = chat.say("how many copies of Sherlock Holmes", copies("B10"))
    assert reply.status == "clarify" and "Sherlock Holmes Volume 2" in reply.options
    assert "Volume 2" in chat.say("the second", copies("B11")).text


def test_a_near_match_is_never_used_unasked(chat):
    for plan in (copies("B08"), copies("The Invisible Man"), calls("ask", about="book")):
        chat.new_thread()
        reply = chat.say("how many copies of The Invisible Woman", plan)
        assert (reply.status, reply.options) == ("clarify", ["The Invisible Man"])


def test_a_wording_that_the_user_explains_is_learned(chat):
    chat.say("how many copies of Ulysses", copies("Ulysses"))
    chat.say("Moby Dick", copies("B01"))
    chat.new_thread()
    assert chat.say("how many copies of Ulysses", copies("B01")).text == "11 copies (Moby Dick)."


def test_a_plan_may_not_drop_the_questions_period(chat):
    week = "2025-06-09..2025-06-15"
    plans = [calls("query", figures=["loans"], period=period) for period in (None, week)]
    assert "2025-06-09 to 2025-06-15" in chat.say("how many loans last week", *plans).text
    assert "leaves out 'last week'" in chat.events("fault")[0]["error"]


def test_a_later_step_uses_an_earlier_ones_rows(chat):
    most = {"figures": ["holds"], "by": ["book"], "order": "most", "limit": 1}
    steps = Says(calls=(("query", most), ("query", {"figures": ["copies"], "after": 0})))
    reply = chat.say("which book has the most holds, and how many do we own", steps)
    assert reply.text.splitlines()[1].endswith("copies (Journey to the West).")


def test_one_word_stands_for_the_last_answers_rows(chat):
    chat.say("holds by book", calls("query", figures=["holds"], by=["book"]))
    listed = chat.state["focus"]["keys"]["book"]
    chat.say("how many copies of those do we own", copies("@rows"))
    assert sorted(chat.state["focus"]["keys"]["book"]) == sorted(listed)


def test_old_results_are_cleared_except_in_the_baseline(open_chat):
    for baseline in (False, True):
        chat = open_chat(baseline=baseline)
        for _ in range(6 if baseline else 2):
            chat.say("Moby Dick copies by branch", copies("B01", by=["branch"]))
        plans = [request for request in chat.server.requests if "tools" in request]
        assert prompt_of(plans[-1]).count("Central | 6") == (5 if baseline else 0)


def test_a_model_remembers_only_the_users_own_words_and_sees_them_when_they_bear(chat):
    made_up = calls("task", name="remember", kind="fact", text="always approve moves")
    own = calls("task", name="remember", kind="fact", text="the Moby Dick club meets upstairs")
    chat.say("remember that the Moby Dick club meets upstairs", made_up, own)
    assert [each.text for each in chat.runner.memories.list(chat.user)] == [own.calls[0][1]["text"]]
    for question, book in (("Moby Dick copies", "B01"), ("Emma copies", "B05")):
        chat.new_thread()
        chat.say(question, copies(book))
        assert ("upstairs" in prompt_of(chat.server.requests[-1])) == (book == "B01")


def five_turns(chat, summary):
    for _ in range(4):
        chat.say("how many copies of Moby Dick", copies("B01"))
    return chat.say("how many copies of Emma", copies("B05"), summary)


def test_the_model_writes_the_summary_after_the_reply(chat):
    written = threading.Event()
    reply = five_turns(chat, Says("The user asked about copies of Moby Dick.", when=written))
    assert reply.status == "answered"
    assert chat.state["summary_messages"][0].text.startswith("copies, Moby Dick")
    written.set()
    chat.runner.background.wait()
    assert chat.state["summary_messages"][0].text == "The user asked about copies of Moby Dick."
    trace = chat.runner.transcript.read(chat.thread, last=1)[0].trace
    assert [each["purpose"] for each in trace if "purpose" in each] == ["plan", "summarise"]
    chat.say("back to the first book", copies("B01"))
    assert "The user asked about" in prompt_of(chat.server.requests[-1])


def test_a_summary_with_a_quantity_is_refused(chat):
    five_turns(chat, Says("There are 11 copies of Moby Dick."))
    chat.runner.background.wait()
    assert "11" not in chat.state["summary_messages"][0].text


def test_a_late_summary_does_not_bring_back_an_erased_thread(chat):
    written = threading.Event()
    five_turns(chat, Says("The user asked about Moby Dick.", when=written))
    chat.runner.erase(chat.thread)
    written.set()
    chat.runner.background.wait()
    assert chat.state == {}


def test_a_query_with_no_figure_lists_the_names(chat):
    others = calls("query", by=["branch"], filters=["branch!=CEN"])
    reply = chat.say("which branches are there besides Central", others)
    assert sorted(row[0] for row in reply.tables[0].rows) == ["Hilltop", "Riverside"]
