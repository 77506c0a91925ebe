"""A thread's memory tiers, across turns, restarts and rival turns."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from sqlalchemy import text

from assistant.agent.state import overwriting
from assistant.bootstrap import open_runner
from assistant.engine.core.deadline import Deadline
from assistant.engine.memory.tiers import MemoryLimits, Summary, past_turns
from tests.scripted import COPIES, Chat, Planner, figure

PATIENCE = 30
BOOKS = ["Moby Dick", "Emma", "Frankenstein", "Treasure Island", "The Moonstone"]
FIRST_AGAIN = "How many copies of the first book do we have?"


def each_book(times=1):
    return [COPIES.but(include={"book": (f"B{n:02}",)}) for n in range(1, 13)] * times


def after_five_books(library):
    chat = Chat(library)
    for title in BOOKS:
        chat.say(f"How many copies of {title} do we have?")
    return chat


def test_past_eight_messages_the_last_four_are_kept_word_for_word(library):
    chat, sizes, said = Chat(library, planner=Planner(*each_book())), [], []
    for n in range(8):
        said += [f"Message {n}", chat.say(f"Message {n}").text]
        recent = chat.state["recent_messages"]
        sizes.append(len(recent))
        assert [message.text for message in recent] == said[-len(recent) :]
        assert bool(chat.state["summary_messages"]) == (n >= 4)
    assert sizes == [2, 4, 6, 8, 4, 6, 8, 4]
    assert [each.sequence for each in past_turns(recent)] == [13, 15]


def test_the_thresholds_are_settings(settings):
    with closing(
        open_runner(settings.model_copy(update={"recent_limit": 4, "recent_keep": 2}))
    ) as library:
        chat, sizes = Chat(library, planner=Planner(COPIES)), []
        for _ in range(3):
            chat.say()
            sizes.append(len(chat.state["recent_messages"]))
    assert sizes == [2, 4, 2]


def test_the_summary_keeps_what_was_asked_and_no_quantities(library):
    summary = Summary.of(after_five_books(library).state["summary_messages"]).stored()
    assert summary["text"].splitlines() == [f"copies, {title}" for title in BOOKS[:3]]
    assert [each["include"]["book"] for each in summary["requests"]] == [["B01"], ["B05"], ["B09"]]


def test_a_long_summary_is_summarised_again_and_keeps_how_the_thread_began(library):
    chat = Chat(library, planner=Planner(*each_book(2)), memory=MemoryLimits(summary_chars=150))
    lengths = []
    for _ in range(20):
        chat.say()
        lengths.append(len(Summary.of(chat.state["summary_messages"]).text))
    assert max(lengths) <= 150
    assert lengths != sorted(lengths)
    assert Summary.of(chat.state["summary_messages"]).requests[0].include == {"book": ("B01",)}


def test_an_old_reference_is_found_in_the_summary(library):
    chat = after_five_books(library)
    assert "Moby Dick" not in str(chat.state["recent_messages"])
    assert figure(chat.say(FIRST_AGAIN)) == chat.copies("B01")


def test_with_the_summary_emptied_an_old_reference_has_to_ask(library):
    chat = after_five_books(library)
    config = {"configurable": {"thread_id": chat.thread}}
    chat.runner.graph.update_state(config, overwriting(summary_messages=[]), as_node="reply")
    assert chat.say(FIRST_AGAIN).status == "clarify"


def test_figures_are_read_again_on_every_turn(library):
    chat = Chat(library)
    chat.say("How many copies of Moby Dick do we have?")
    with library.services.storage.data.write() as connection:
        connection.execute(text("UPDATE copies SET copies = 77 WHERE branch = 'RIV'"))
    assert figure(chat.say("And at Riverside?")) == 77


def test_a_thread_goes_on_after_a_restart_and_others_know_nothing_of_it(settings):
    with closing(open_runner(settings)) as library:
        before = after_five_books(library).state
    with closing(open_runner(settings)) as library:
        chat = Chat(library)
        assert chat.state == before
        assert figure(chat.say("And at Central?")) == chat.copies("B12", "CEN")
        assert figure(chat.say(FIRST_AGAIN.replace("?", " at Central?"))) == chat.copies(
            "B01", "CEN"
        )
        assert Chat(library, "another").say(FIRST_AGAIN).status == "clarify"


def test_an_erased_thread_has_no_context(library):
    chat = after_five_books(library)
    library.erase(chat.thread)
    assert chat.state == {}


def test_checkpoints_do_not_grow_with_the_thread(library):
    chat, sizes = Chat(library, planner=Planner(*each_book(3))), []
    for _ in range(36):
        chat.say()
        sizes.append(len(str(chat.state)))
    saved = library.threads.checkpointer.list({"configurable": {"thread_id": chat.thread}})
    assert len(list(saved)) == 1
    assert max(sizes[24:]) <= 1.2 * max(sizes[:24])
    assert (chat.state["tool_results"], chat.state["retrieved_docs"]) == ({}, [])


def test_turns_at_once_on_one_thread_are_all_kept(library):
    chats = [Chat(library, planner=Planner(COPIES)) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(Chat.say, chats, "abcd"))
    recent = chats[0].state["recent_messages"]
    assert {reply.status for reply in replies} == {"answered"}
    assert sorted(message.text for message in recent[::2]) == list("abcd")
    assert [each.sequence for each in past_turns(recent)] == [1, 3, 5, 7]


def test_a_busy_thread_holds_up_its_own_turns_and_no_others(library):
    inside, released = threading.Event(), threading.Event()

    def hold(request, context):
        inside.set()
        released.wait(PATIENCE)

    slow = Chat(library, planner=Planner(COPIES), before_step=hold)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(slow.say, "first")
        assert inside.wait(PATIENCE)
        waiting = Chat(library, planner=Planner(COPIES)).say("second", deadline=Deadline(0.1))
        elsewhere = Chat(library, "another", planner=Planner(COPIES)).say()
        released.set()
    statuses = [reply.status for reply in (first.result(), waiting, elsewhere)]
    assert statuses == ["answered", "fallback", "answered"]
    assert slow.state["recent_messages"][0].text == "first"
