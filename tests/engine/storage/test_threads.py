from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from operator import add
from typing import Annotated, TypedDict

import pytest
from langgraph.graph import START, StateGraph
from sqlalchemy import text

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded
from assistant.engine.storage.threads import Threads


class State(TypedDict):
    said: Annotated[list[str], add]


def config(thread):
    return {"configurable": {"thread_id": thread}}


def say(threads, thread, word):
    graph = StateGraph(State).add_node("hear", lambda _: {}).add_edge(START, "hear")
    with threads.locked(thread, Deadline(60)):
        compiled = graph.compile(threads.checkpointer)
        state = compiled.invoke({"said": [word]}, config(thread), durability="exit")
        threads.prune(thread)
    return state["said"]


@pytest.fixture
def copy(opened):
    """Another copy of the app's threads, with connections of its own."""
    with ExitStack() as stack:
        yield lambda name="library": stack.enter_context(closing(Threads(opened(name))))


def test_any_copy_continues_a_thread_and_only_its_newest_checkpoint_is_kept(copy):
    one, other = copy(), copy()
    say(one, "t", "a")
    say(other, "u", "x")
    assert say(other, "t", "乙") == ["a", "乙"]
    assert len(list(one.checkpointer.list(config("t")))) == 1
    one.checkpointer.delete_thread("t")
    assert (say(other, "t", "c"), say(one, "u", "y")) == (["c"], ["x", "y"])


def test_turns_that_reach_one_thread_at_once_are_all_kept(copy):
    copies = [copy(), copy()]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda i: say(copies[i % 2], "t", str(i)), range(6)))
    assert sorted(say(copies[0], "t", "6")) == list("0123456")


def test_a_lock_keeps_out_only_its_own_thread_and_only_until_the_deadline(copy):
    one, other = copy(), copy()
    with one.locked("t", Deadline(60)):
        for second in (one, other):
            with pytest.raises(DeadlineExceeded), second.locked("t", Deadline(0.05)):
                pass
        assert say(other, "u", "a") == ["a"]
    assert say(other, "t", "b") == ["b"]


def test_copies_that_start_at_once_set_up_once_and_lose_no_memory(copy):
    def remember(i):
        copy().store.put(("memories", "ana"), str(i), {"text": "名"})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(remember, range(4)))
    found = copy().store.search(("memories", "ana"))
    assert {item.key: item.value for item in found} == {key: {"text": "名"} for key in "0123"}


def test_two_domains_share_no_threads_locks_or_memories(copy):
    mine, other = copy("one"), copy("two")
    say(mine, "t", "a")
    mine.store.put(("memories",), "k", {})
    with mine.locked("t", Deadline(60)):
        assert say(other, "t", "b") == ["b"]
    assert other.store.search(("memories",)) == []


def test_faults_of_the_checkpointer_and_the_store_are_named(storage):
    with closing(Threads(storage)) as threads:
        with storage.state.write() as connection:
            for table in ("checkpoints", "store"):
                connection.execute(text(f"DROP TABLE {table}"))
        with pytest.raises(AssistantError, match="checkpoints"):
            say(threads, "t", "a")
        with pytest.raises(AssistantError, match="store"):
            threads.store.get(("memories",), "k")
