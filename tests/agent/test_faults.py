"""Retries, the error limit, the deadline, and steps that run together."""

import threading

import pytest
from sqlalchemy import text

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import InvalidPlan, PassingFault, Refusal
from assistant.engine.core.plan import Request
from tests.scripted import COPIES, FALLBACK, HOLDS, Chat, Planner, figure

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
# Only a bound on how long a broken test may hang.
PATIENCE = 30


class Failing:
    """A `before_step` that raises each error in turn, and then lets steps through."""

    def __init__(self, *errors):
        self.errors, self.calls = list(errors), 0

    def __call__(self, request, context):
        self.calls += 1
        if self.errors:
            raise self.errors.pop(0)


class Endless:
    """A `before_step` whose first call runs a query that only the database can stop."""

    def __init__(self):
        self.started, self.stopped = threading.Event(), threading.Event()

    def __call__(self, request, context):
        if not self.started.is_set():
            self.started.set()
            try:
                context.connection.execute(text(ENDLESS))
            finally:
                self.stopped.set()


def busy(times):
    return Failing(*[PassingFault("busy")] * times)


def test_a_plain_turn_goes_through_the_hub_and_back(library):
    chat = Chat(library, planner=Planner(COPIES))
    assert figure(chat.say()) == chat.copies("B01")
    assert chat.route == ["receive", "search_or_query", "query_sql", "search_or_query", "reply"]


def test_a_passing_fault_reruns_the_step_and_not_the_planner(library):
    planner, step = Planner(COPIES), busy(2)
    chat = Chat(library, planner=planner, before_step=step)
    assert figure(chat.say()) == chat.copies("B01")
    assert (step.calls, len(planner.seen), chat.state["error_count"]) == (3, 1, 2)


@pytest.mark.parametrize("limit", [1, 3, 10])
def test_the_error_limit_ends_in_the_fallback(library, limit):
    step = busy(99)
    chat = Chat(library, planner=Planner(COPIES), before_step=step, max_errors=limit)
    reply = chat.say()
    assert (reply.status, reply.text, reply.tables) == ("fallback", FALLBACK, [])
    assert (step.calls, chat.state["error_count"], chat.route[-1]) == (limit, limit, "fallback")


def test_the_fallback_is_in_the_users_language(library):
    reply = Chat(library, planner=Planner(COPIES), before_step=busy(3)).say("白鲸有几本")
    assert (reply.text, reply.language) == ("暂时无法完成，请稍后再试", "zh")


def test_the_error_count_starts_again_with_each_turn(library):
    chat = Chat(library, planner=Planner(COPIES), before_step=busy(5))
    assert [chat.say().status, chat.say().status] == ["fallback", "answered"]
    assert chat.state["error_count"] == 2


def test_an_error_that_cannot_succeed_is_not_retried_or_shown(library):
    step = Failing(ZeroDivisionError("a secret"))
    chat = Chat(library, planner=Planner(COPIES), before_step=step)
    assert (chat.say().text, step.calls) == (FALLBACK, 1)
    assert chat.say().status == "answered"


def test_a_refusal_is_an_answer_and_not_an_error(library):
    step = Failing(Refusal("Not in the data."))
    chat = Chat(library, planner=Planner(COPIES), before_step=step)
    reply = chat.say()
    assert (reply.status, reply.text) == ("declined", "Not in the data.")
    assert (step.calls, chat.state["error_count"]) == (1, 0)


def test_a_reading_step_cannot_write(library):
    def write(request, context):
        context.connection.execute(text("DELETE FROM copies"))

    chat = Chat(library, planner=Planner(COPIES), before_step=write)
    before = chat.copies("B01")
    assert chat.say().status == "fallback"
    assert chat.copies("B01") == before > 0


def test_an_invalid_plan_goes_back_to_the_planner_with_its_error(library):
    planner = Planner(COPIES.but(measures=("copeis",)), COPIES)
    chat = Chat(library, planner=planner)
    assert figure(chat.say()) == chat.copies("B01")
    [rejected] = planner.seen[1].rejected
    assert "Did you mean 'copies'?" in rejected["error"]
    assert chat.state["error_count"] == 1


@pytest.mark.parametrize("error", [InvalidPlan("no such tool"), PassingFault("busy")])
def test_a_planner_that_keeps_failing_meets_the_same_limit(library, error):
    planner = Planner(error)
    assert Chat(library, planner=planner).say().status == "fallback"
    assert len(planner.seen) == 3


def test_a_wait_that_would_outlast_the_deadline_is_not_begun(library):
    step = Failing(PassingFault("busy", retry_after=3600))
    assert Chat(library, planner=Planner(COPIES), before_step=step).say().status == "fallback"
    assert step.calls == 1


def test_the_deadline_stops_the_running_query_and_the_next_turn_works(library):
    step = Endless()
    chat = Chat(library, planner=Planner(COPIES), before_step=step)
    chat.runner.services.reader.names.refresh()
    assert chat.say(deadline=Deadline(1)).text == FALLBACK
    if step.started.is_set():  # On a very busy machine, time is up before the step begins.
        assert step.stopped.wait(PATIENCE)
    step.started.set()
    assert figure(chat.say()) == chat.copies("B01")


def test_stopping_a_turn_stops_its_query_with_no_retry(library):
    step, deadline = Endless(), Deadline(PATIENCE)
    chat = Chat(library, planner=Planner(COPIES), before_step=step)
    threading.Thread(target=lambda: (step.started.wait(PATIENCE), deadline.stop())).start()
    assert chat.say(deadline=deadline).status == "fallback"
    assert step.stopped.wait(PATIENCE)
    assert chat.route.count("query_sql") == 1
    assert figure(chat.say()) == chat.copies("B01")


def test_the_deadline_also_ends_a_step_that_does_not_watch_it(library):
    released, deadline = threading.Event(), Deadline(PATIENCE)

    def hang(request, context):
        deadline.stop()
        released.wait(PATIENCE)

    reply = Chat(library, planner=Planner(COPIES), before_step=hang).say(deadline=deadline)
    released.set()
    assert reply.status == "fallback"


def test_independent_steps_run_together_and_merge_in_plan_order(library):
    together = threading.Barrier(2, timeout=PATIENCE)
    planner = Planner((HOLDS, COPIES))
    reply = Chat(library, planner=planner, before_step=lambda *_: together.wait()).say()
    alone = [Chat(library, planner=Planner(step)).say().text for step in (HOLDS, COPIES)]
    assert reply.text.splitlines() == alone


def test_only_the_step_that_failed_is_run_again(library):
    ran = []

    def fail_holds_once(request, context):
        ran.append(request)
        if request == HOLDS and ran.count(HOLDS) == 1:
            raise PassingFault("busy")

    reply = Chat(library, planner=Planner((HOLDS, COPIES)), before_step=fail_holds_once).say()
    assert (reply.status, ran.count(HOLDS), ran.count(COPIES)) == ("answered", 2, 1)


def test_half_an_answer_is_not_sent_when_the_other_half_fails(library):
    def fail_holds(request, context):
        if request == HOLDS:
            raise PassingFault("busy")

    reply = Chat(library, planner=Planner((HOLDS, COPIES)), before_step=fail_holds).say()
    assert (reply.text, reply.tables) == (FALLBACK, [])


def test_a_later_step_is_narrowed_to_what_an_earlier_one_found(library):
    most = Request(tool="query", measures=("holds",), group_by=("book",), order="most", limit=1)
    chat = Chat(library, planner=Planner((most, COPIES.but(include={}, after=0))))
    assert chat.say().text.splitlines()[1].startswith(f"{chat.copies('B03')} copies (Journey")


def test_documents_and_data_take_their_own_routes_in_one_turn(library):
    fines = Request(tool="documents", text="What is the fine for an overdue book?")
    chat = Chat(library, planner=Planner((COPIES, fines)))
    reply = chat.say()
    assert {"query_sql", "search_knowledge"} <= set(chat.route)
    assert figure(reply) == chat.copies("B01")
    assert [source.section for source in reply.sources] == ["Overdue fines"]
