"""Hold many conversations at once on several processes, and check every turn.

    python tests/benchmarks/load.py [--conversations 50] [--processes 2] [--seconds 300]
                                    [--products 5000] [--keep FOLDER] [--postgresql]

Each turn goes to the next process, so every follow-up needs what another process saved. Each
conversation has a product of its own, whose stock it asks about and moves. Linux only, since it
reads memory from /proc. Exits with 1 on an error, a lost or crossed turn, or growing memory.
"""

import argparse
import itertools
import multiprocessing
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import quantiles

from sqlalchemy import select

import assistant
from assistant.bootstrap import open_own_storage
from assistant.domains.retail import DOMAIN
from assistant.domains.retail.tables import stock
from assistant.engine.storage.transcript import Transcript
from tests.backends import dropping_new_databases
from tests.benchmarks.stores import product_name, store

MOST_MEGABYTES = 1500
# From half way to the end. Before that, caches are still filling.
MOST_GROWTH = 1.1


def serve(settings, pipes):
    """One copy of the app, with a thread for each conversation."""
    with assistant.Assistant(settings) as app:

        def answer(pipe):
            while request := pipe.recv():
                try:
                    reply = app.ask(request[0], thread=request[1], user=request[1])
                    pipe.send((reply.status, reply.text))
                except Exception as error:
                    pipe.send(("error", repr(error)))

        with ThreadPoolExecutor(len(pipes)) as pool:
            list(pool.map(answer, pipes))


class Conversation:
    def __init__(self, number, pipes, storage):
        self.sku, self.name = f"P{number}", product_name(number)
        self.thread, self.storage = uuid.uuid4().hex, storage
        self.pipes = itertools.cycle(pipes)
        self.sent, self.seconds, self.problems = [], [], []

    def hold(self, until):
        held = self.on_hand()
        while time.monotonic() < until and not self.problems:
            fullest = max(held, key=held.get)
            other = "L1" if fullest != "L1" else "L2"
            here, there = (f"Place {code[1:]}" for code in (fullest, other))
            self.say(f"How many {self.name} do we have?", f"{sum(held.values()):,.0f} ")
            self.say(f"And at {here}?", f"{held[fullest]:,.0f} ")
            self.say(f"Move 1 {self.name} from {here} to {there}", status="confirm")
            self.say("yes")
            held[fullest] -= 1
            self.say(f"How many {self.name} did we sell last year?")
        if self.on_hand() != held:
            self.problems.append("the stock is not what the confirmed moves leave")
        if [each.message for each in Transcript(self.storage.state).read(self.thread)] != self.sent:
            self.problems.append("the transcript is not what was sent")

    def say(self, message, start="", status="answered"):
        pipe, started = next(self.pipes), time.monotonic()
        pipe.send((message, self.thread))
        found, text = pipe.recv()
        self.seconds.append(time.monotonic() - started)
        self.sent.append(message)
        if found != status or not text.startswith(start) or self.name not in text:
            self.problems.append(f"{message} -> {found}: {text}")

    def on_hand(self):
        rows = select(stock.c.location, stock.c.on_hand).where(stock.c.sku == self.sku)
        with self.storage.data.read() as connection:
            return dict(connection.execute(rows).all())


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def run(settings, args, stack):
    context = multiprocessing.get_context("spawn")
    pipes = [[context.Pipe() for _ in range(args.conversations)] for _ in range(args.processes)]
    copies = [context.Process(target=serve, args=(settings, [b for _, b in p])) for p in pipes]
    for copy in copies:
        copy.start()
        stack.callback(copy.kill)
    for (first, _), *_ in pipes:
        first.send(("hello", uuid.uuid4().hex))
        first.recv()

    storage = stack.enter_context(closing(open_own_storage(settings, DOMAIN)))
    talks = [
        Conversation(number, [own[number][0] for own in pipes], storage)
        for number in range(args.conversations)
    ]
    until, memory = time.monotonic() + args.seconds, []
    with ThreadPoolExecutor(len(talks)) as pool:
        held = [pool.submit(talk.hold, until) for talk in talks]
        for _ in range(10):
            time.sleep(args.seconds / 10)
            memory.append([megabytes(copy) for copy in copies])
        for each in held:
            each.result()
    return talks, list(zip(*memory, strict=True))


def report(talks, memory):
    seconds = [each for talk in talks for each in talk.seconds]
    problems = [each for talk in talks for each in talk.problems]
    cuts = quantiles(seconds, n=20)
    print(f"{len(seconds):,} turns; median {cuts[9]:.2f} s, 95th percentile {cuts[18]:.2f} s")
    print(f"{len(problems)} errors, lost turns or crossed turns", *problems[:10], sep="\n  ")
    for samples in memory:
        print("MB at each tenth of the run:", *(f"{each:.0f}" for each in samples))
    flat = all(max(s) < MOST_MEGABYTES and s[-1] <= s[4] * MOST_GROWTH for s in memory)
    print("met" if flat and not problems else "missed")
    return flat and not problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=50)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--products", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="build the store here, or reuse it")
    parser.add_argument("--postgresql", action="store_true")
    args = parser.parse_args()
    with ExitStack() as stack:
        folder = args.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not args.keep:
            stack.enter_context(dropping_new_databases())
        settings = store(folder, args.products, args.postgresql)
        return int(not report(*run(settings, args, stack)))


if __name__ == "__main__":
    sys.exit(main())
