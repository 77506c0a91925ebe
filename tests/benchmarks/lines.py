"""Time a pasted order of 50 lines and one of 500, from the message to the confirmed write.

    python -m tests.benchmarks.lines

Exits with 1 if the long one costs more than 12 times the short one.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.settings import load_settings
from tests.benchmarks.advice import TODAY, fill

SHORT, LONG, MOST, ROUNDS = 50, 500, 12, 5


def seconds(runner, lines):
    """Processor time of the preview and the yes. The lines are from 50 suppliers."""
    rows = (f"P{at} {6 + at % 7}" for at in range(lines))
    started = time.process_time()
    for message, status in ("\n".join(["order for L3:", *rows]), "confirm"), ("yes", "answered"):
        reply = runner.run(message, "buyer", runner.new_turn("buyer")).reply
        assert (reply.status, reply.tables[0].total_rows) == (status, lines), reply.text
    return time.process_time() - started


def main():
    with tempfile.TemporaryDirectory() as home:
        flags = {"today": TODAY, "embeddings": "none", "max_message_chars": 20 * LONG}
        settings = load_settings({"home": Path(home), **flags})
        storage = open_own_storage(settings, load_domain(settings))
        fill(storage.data, LONG, days=30)
        with closing(open_runner(settings, storage=storage)) as runner:
            rounds = [(seconds(runner, SHORT), seconds(runner, LONG)) for _ in range(ROUNDS)]
    short, long = map(min, zip(*rounds, strict=True))
    print(f"{SHORT} lines {short:.2f} s, {LONG} lines {long:.2f} s: {long / short:.1f} times")
    return 0 if long <= MOST * short else 1


if __name__ == "__main__":
    sys.exit(main())
