"""The Python API: open, ask, async ask and close."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest
from click.testing import CliRunner
from sqlalchemy import create_engine

import assistant
from assistant.bootstrap import open_runner
from assistant.cli import main
from assistant.domains.library import DOMAIN
from assistant.hosting import Host
from assistant.settings import Settings

MOBY_DICK = "How many copies of Moby Dick do we have?"


@pytest.fixture
def library():
    with assistant.open(domain="library") as library:
        yield library


def first_word(reply):
    return reply.text.split()[0]


def test_ask_returns_a_reply_and_keeps_the_thread(library):
    reply = library.ask(MOBY_DICK)
    assert isinstance(reply, assistant.Reply)
    assert (first_word(reply), first_word(library.ask("And at Riverside?"))) == ("11", "3")


def test_users_and_named_threads_do_not_share_a_subject(library):
    library.ask(MOBY_DICK, user="ann")
    library.ask("How many copies of Emma do we have?", user="bo")
    library.ask("How many copies of Treasure Island do we have?", user="ann", thread="desk")
    at_central = [
        library.ask("And at Central?", **who)
        for who in ({"user": "ann"}, {"user": "bo"}, {"user": "ann", "thread": "desk"})
    ]
    assert list(map(first_word, at_central)) == ["6", "3", "4"]


def test_a_named_thread_outlasts_the_object_and_a_closed_one_says_so():
    with assistant.open(domain="library") as first:
        first.ask(MOBY_DICK, thread="desk")
    first.close()
    with pytest.raises(assistant.AssistantError, match="closed"):
        first.ask(MOBY_DICK)
    with assistant.open(domain="library") as second:
        assert first_word(second.ask("And at Riverside?", thread="desk")) == "3"


def test_it_can_be_shared_between_threads(library):
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda name: library.ask(MOBY_DICK, thread=name), "abcdefgh")
        assert set(map(first_word, replies)) == {"11"}


def test_async_asks_run_side_by_side(library):
    async def both():
        emma = library.ask_async("How many copies of Emma do we have?", thread="b")
        return await asyncio.gather(library.ask_async(MOBY_DICK, thread="a"), emma)

    assert list(map(first_word, asyncio.run(both()))) == ["11", "5"]


def test_cancelling_an_async_ask_stops_its_turn(monkeypatch):
    inside, stopped = threading.Event(), threading.Event()

    def wait_for_the_stop(request, context):
        inside.set()
        try:
            context.deadline.sleep(30)
        finally:
            if context.deadline.expired():
                stopped.set()

    async def cancel(library):
        task = asyncio.create_task(library.ask_async(MOBY_DICK))
        await asyncio.to_thread(inside.wait, 30)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    # The API has no way to pass a fault in, and should not have one.
    slow = partial(open_runner, before_step=wait_for_the_stop)
    monkeypatch.setattr("assistant.hosting.open_runner", slow)
    with assistant.open(domain="library") as library:
        asyncio.run(cancel(library))
        assert stopped.wait(30)


def test_it_leaves_the_demo_once_something_is_imported(library, tmp_path):
    (tmp_path / "books.csv").write_text("code,title,price\nX1,Tide Tables,7.25\n")
    assert library.is_demo
    assert CliRunner().invoke(main, ["--domain", "library", "import", str(tmp_path)]).exit_code == 0
    assert library.ask("What is the price of Tide Tables?").text == "Price 7.25 (Tide Tables)."
    assert not library.is_demo


def test_the_demo_is_made_again_when_the_day_changes(settings):
    class Clock(Settings):
        def current_date(self):
            return days[-1]

    days = [settings.today]
    with closing(Host(Clock(**dict(settings)))) as host:
        storage = host.runner().services.storage
        days.append(settings.today + timedelta(1))
        assert host.runner().services.storage is storage
        assert storage.data_version() == f"demo {days[-1]}"


@pytest.mark.parametrize(
    ("change", "named"),
    [("DROP TABLE holds", "holds"), ("ALTER TABLE books RENAME price TO cost", "price")],
)
def test_another_system_s_database_is_checked_on_opening(settings, tmp_path, change, named):
    url = f"sqlite:///{tmp_path / 'theirs.db'}"
    theirs = create_engine(url)
    with theirs.begin() as connection:
        DOMAIN.schema.metadata.create_all(connection)
        connection.exec_driver_sql(change)
    theirs.dispose()
    external = replace(DOMAIN, schema=None, demo_data=None)
    with pytest.raises(assistant.AssistantError, match=f"no such .*{named}"):
        open_runner(settings.model_copy(update={"database_url": url}), domain=external)


def test_a_keyword_is_a_setting_and_a_bad_one_is_named(monkeypatch):
    monkeypatch.setenv("ASSISTANT_MAX_MESSAGE_CHARS", "500")
    with assistant.open(domain="library", max_message_chars=10) as library:
        assert "over 10 characters" in library.ask(MOBY_DICK).text
    with pytest.raises(assistant.AssistantError, match="Bad setting timeuot"):
        assistant.open(timeuot=5)


def test_importing_the_package_loads_none_of_the_stack():
    code = (
        "import sys, assistant.cli; print({'langgraph', 'sqlalchemy', 'gradio'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "set()"


def test_onnx_runtimes_telemetry_is_off_before_it_can_be_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = "import os, sys, assistant; print(os.environ[sys.argv[1]], 'onnxruntime' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code, "ORT_DISABLE_TELEMETRY"])
    assert printed.split() == [b"1", b"False"]
