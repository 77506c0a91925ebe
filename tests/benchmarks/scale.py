"""Time whole turns at chain scale, each as a ratio within this run.

    python tests/benchmarks/scale.py [PART...] [--products 50000] [--keep FOLDER] [--postgresql]

The two sides of a ratio take turns. The median round is shown, or for `chain` each side's fastest
run, since other work on the machine only ever slows one down. With SQLite the times are processor
time. With --postgresql, which uses the server at TEST_POSTGRESQL_URL, they are elapsed time.
Exits with 1 if a target is missed.
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from statistics import median_low

from assistant.bootstrap import open_runner
from assistant.engine.queries.query import run_query
from tests.backends import dropping_new_databases
from tests.benchmarks.chain_wide import CHAIN_WIDE
from tests.benchmarks.stores import TODAY, product_name, store

ROUNDS = 5
NAME = product_name(123)
STOCK = f"How many {NAME} do we have?"
ONE_PRODUCT = {
    "stock": STOCK,
    "sales": f"How many {NAME} did we sell last year?",
    "arrival": f"When will {NAME} arrive?",
}
ADVICE = {
    "brief": "Give me today's brief",
    "reorder": "What should I reorder?",
    "transfers": "Suggest transfers between stores",
}
# Lists the libraries' modules that a command has imported when it ends.
LIST_IMPORTS = """
import atexit, sys
own = lambda name: name.split(".")[0] in ("assistant", "ui", "__main__")
found = lambda: [n for n, m in sys.modules.items() if getattr(m, "__spec__", None) and not own(n)]
atexit.register(lambda: print(*found()))
from assistant.cli import main
main()
"""


class Bench:
    def __init__(self, args, folder, stack):
        self.size, self.only, self.runs, self.missed = args.products, args.only, args.runs, False
        self.clock = time.perf_counter if args.postgresql else processor_time
        self.settings = cache(lambda products: store(folder, products, args.postgresql))
        self.runner = cache(lambda n: stack.enter_context(closing(open_runner(self.settings(n)))))

    def turn(self, products, message, thread=None):
        runner = self.runner(products)

        def work():
            reply = runner.run(message, thread or uuid.uuid4().hex, runner.new_turn()).reply
            assert reply.status == "answered", f"{message} {reply.status}: {reply.text}"

        return work

    def seconds(self, work, at_least=0.3):
        started, runs = self.clock(), 0
        while not runs or self.clock() - started < at_least:
            work()
            runs += 1
        return (self.clock() - started) / runs

    def compare(self, name, base, measured, most, rounds=ROUNDS):
        for warm_up in (base, measured):
            warm_up()
        times = []
        for _ in range(rounds):
            before, after = self.seconds(base), self.seconds(measured)
            times.append((after / before, before, after))
        self.report(name, *median_low(times), most)

    def report(self, name, ratio, before, after, most):
        self.missed |= ratio > most
        verdict = "missed" if ratio > most else "met"
        print(f"{name:32}{before:11.4f}{after:11.4f}{ratio:7.2f}{most:7.2f}  {verdict}", flush=True)


def processor_time():
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


def product(bench):
    for name, message in ONE_PRODUCT.items():
        turns = (bench.turn(products, message) for products in (500, bench.size))
        bench.compare(f"one product: {name}", *turns, most=2)


def chain(bench):
    """The query is run as a turn runs it, with its wording, table and chart."""
    runner = bench.runner(bench.size)
    for name, (query, sql) in CHAIN_WIDE.items():

        def plain(sql=sql):
            with runner.services.storage.data.read() as connection:
                assert connection.exec_driver_sql(sql).all()

        def ours(query=query):
            with runner.services.reading("en", runner.new_turn()) as context:
                assert run_query(query, context, abridge=True).text

        if bench.only in name:
            runs = [[bench.seconds(side, 0) for side in (plain, ours)] for _ in range(bench.runs)]
            before, after = map(min, zip(*runs, strict=True))
            bench.report(f"chain: {name}", after / before, before, after, 1.25)


def advice(bench):
    """A turn that passes the deadline is not answered, and so stops the run."""
    for name, message in ADVICE.items():
        turns = (bench.turn(products, message) for products in (bench.size // 10, bench.size))
        bench.compare(f"10 times the data: {name}", *turns, most=12, rounds=3)


def thread(bench):
    """Turns 1,000 to 1,059 of one thread, each beside one of turns 10 to 15 of another."""
    runner = bench.runner(500)
    saver = runner.threads.checkpointer

    def play(thread, first, last):
        for turn in range(first, last):
            bench.turn(500, f"How many {product_name(turn % 500)} do we have?", thread)()

    def timed_and_weighed(thread, turn):
        seconds = bench.seconds(lambda: play(thread, turn, turn + 1), at_least=0)
        kept = saver.list({"configurable": {"thread_id": thread}})
        return seconds, sum(len(saver.serde.dumps_typed(each.checkpoint)[1]) for each in kept)

    long, late, early = uuid.uuid4().hex, [], []
    play(long, 1, 1000)
    for turn in range(1000, 1060):
        if turn % 6 == 1000 % 6:
            play(short := uuid.uuid4().hex, 1, 10)
        early.append(timed_and_weighed(short, 10 + (turn - 1000) % 6))
        late.append(timed_and_weighed(long, turn))
    for at, name in enumerate(("time", "checkpoint bytes")):
        before, after = (median_low(each[at] for each in side) for side in (early, late))
        bench.report(f"turn 1,000: {name}", after / before, before, after, 1.2)


def start(bench):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return lambda: subprocess.run(command, check=True, capture_output=True, text=True).stdout

    bench.clock = processor_time
    bench.compare("--help", python("-c", "import click"), python("-m", "assistant", "--help"), 2)
    for products in (500, bench.size):
        ask = ("--home", bench.settings(products).home, "--today", TODAY, "ask", STOCK)
        python("-m", "assistant", *ask)()
        modules = python("-c", LIST_IMPORTS, *ask)().splitlines()[-1].split()
        imports = f"for name in {modules}:\n try: __import__(name)\n except ImportError: pass"
        sides = python("-c", imports), python("-m", "assistant", *ask)
        bench.compare(f"warm ask: {products:,} products", *sides, most=1.5, rounds=3)


PARTS = {part.__name__: part for part in (product, chain, advice, thread, start)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--products", type=int, default=50_000)
    parser.add_argument("--keep", type=Path, help="build the stores here, or reuse them")
    parser.add_argument("--only", default="", help="of chain, the queries with this in their name")
    parser.add_argument("--runs", type=int, default=7, help="of chain, how often each side runs")
    parser.add_argument("--postgresql", action="store_true")
    args = parser.parse_args()
    gc.set_threshold(50_000)  # As the `assistant` command does.
    with ExitStack() as stack:
        folder = args.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not args.keep:
            stack.enter_context(dropping_new_databases())
        bench = Bench(args, folder, stack)
        print(f"{'':32}{'base':>11}{'measured':>11}{'ratio':>7}{'target':>7}")
        for name in args.parts or PARTS:
            PARTS[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
