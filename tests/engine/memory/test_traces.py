import json

from assistant.engine.core.reply import Reply
from assistant.engine.storage.transcript import MOST_TRACE_CHARS, Exchange


def test_a_saved_trace_is_bounded_and_keeps_its_small_events(runner):
    bulky = [{"event": "sql", "at": 0, "sql": "x" * 30_000}] * 20
    last = {"event": "fault", "at": 1, "error": "busy"}
    reply = Reply(status="answered", text="done", language="en")
    runner.transcript.add(
        Exchange(thread="t", user="u", message="m", reply=reply, trace=(*bulky, last))
    )
    saved = runner.transcript.read("t")[0].trace
    assert len(json.dumps(saved)) < MOST_TRACE_CHARS
    assert saved[-2:] == ({"event": "cut", "at": 0, "was": "sql"}, last)
