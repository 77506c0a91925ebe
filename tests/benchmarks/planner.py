"""Times the embedded planner: data turns, a long list of names, and a large catalogue.

    python tests/benchmarks/planner.py [PYTHON]

PYTHON is the interpreter of another installation, such as an earlier release, to compare with.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import product as combinations
from pathlib import Path
from random import Random

from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.engine.evaluation.scripts import load_golden
from assistant.engine.importing.importer import import_files
from assistant.settings import load_settings

SORTS = "Red Blue Green Large Small Vintage Folding Woven Glass Brass".split()  # noqa: SIM905
GOODS = "Lantern Basket Teapot Cushion Mirror Candle Doormat Vase Clock Tray".split()  # noqa: SIM905
SYLLABLES = "ba ke lo mi nu ra so ti ve zo".split()  # noqa: SIM905
# It uses only the public interface, so any release can run it.
ANSWERING = """
import json, sys, assistant
with assistant.open(home=sys.argv[1]) as shop:
    for text, thread in map(json.loads, sys.stdin):
        reply = shop.ask(text, thread=thread)
        print([reply.seconds] * (reply.status == "answered" and not reply.sources), flush=True)
"""


def synthetic_names(count):
    brands = ["".join(parts).title() for parts in combinations(SYLLABLES, repeat=3)]
    names = [f"{brand} {sort} {good}" for brand in brands for sort in SORTS for good in GOODS]
    return Random(0).sample(names, count)


def messages(names):
    """Whole names, partial ones, typos, one common word, and no name at all."""
    for name in Random(1).sample(names, 40):
        brand, _, good = name.lower().split()
        yield f"how many {name}s do we have"
        yield f"{brand} {good} sales last month"
        yield f"{name[:-2]}{name[-1]}还有多少"
        yield f"is the {good} in stock"
        yield "what were the top 5 sellers last quarter"


def open_catalogue(folder, names):
    path = folder / "products.csv"
    path.write_text("sku,name\n" + "".join(f"P{n},{name}\n" for n, name in enumerate(names)))
    settings = load_settings({"home": folder})
    domain = load_domain(settings)
    storage = open_own_storage(settings, domain)
    import_files(storage, domain.imports, [path], today=settings.current_date())
    return open_runner(settings, storage=storage)


def linking_ratio(folder):
    sides = []
    for count in (500, 50_000):
        (folder / str(count)).mkdir()
        names = synthetic_names(count)
        sides.append((open_catalogue(folder / str(count), names), list(messages(names)), []))
    for index in range(len(sides[0][1])):
        for runner, texts, seconds in sides:
            start = time.process_time()
            runner.services.reader.read(texts[index], runner.services.today())
            seconds.append(time.process_time() - start)
    small, large = (statistics.mean(seconds[5:]) for _, _, seconds in sides)
    print(f"Linking: {small * 1000:.1f} ms on 500 products, {large * 1000:.1f} ms on 50,000")
    for runner, _, _ in sides:
        runner.close()
    return large / small


def list_ratio(folder):
    """A list of Chinese names with no marks between them, at two lengths."""
    with closing(open_runner(load_settings({"home": folder}))) as runner:
        with runner.services.storage.data.read(runner.new_turn().deadline) as connection:
            aliases = connection.exec_driver_sql("select aliases from products").scalars().all()
        names = [name for each in aliases for name in re.findall("[一-鿿]{2,}", each or "")]
        seconds = {400: [], 4000: []}
        for attempt, length in combinations(range(3), seconds):
            text = "".join(Random(attempt).choices(names, k=length))[: length - 4] + "还有多少"
            thread = f"{attempt}-{length}"
            start = time.process_time()
            runner.run(text, thread, runner.new_turn(thread))
            seconds[length].append(time.process_time() - start)
    short, long = map(min, seconds.values())
    print(f"A list of names: {short:.2f} s for 400 characters, {long:.2f} s for 4,000")
    return long / short


def turn_times(folder, pythons):
    """Each installation's data turns of the golden set. They take each message in turn."""
    domain = load_domain(load_settings({"home": folder}))
    cases = [case for case in load_golden(domain) if not case.writes]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    seconds = [[] for _ in pythons]
    with ExitStack() as stack:
        sides = [
            stack.enter_context(
                subprocess.Popen(
                    [python, "-c", ANSWERING, folder / f"side{at}"],
                    cwd=folder if at else None,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for at, python in enumerate(pythons)
        ]
        for message in [(turn.say, case.name) for case in cases for turn in case.turns]:
            for side, own in zip(sides, seconds, strict=True):
                print(json.dumps(message), file=side.stdin, flush=True)
                own += json.loads(side.stdout.readline())
    return [own[1:] for own in seconds]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        own, *others = turn_times(folder, [sys.executable, *sys.argv[1:2]])
        median = statistics.median(own)
        print(f"Median of {len(own)} data turns: {median * 1000:.0f} ms")
        ratios = [
            *(("Against the other", median / statistics.median(each), 1.5) for each in others),
            ("99th percentile", statistics.quantiles(own, n=100)[-1] / median, 20),
            ("Long list", list_ratio(folder / "side0"), 12),
            ("Linking", linking_ratio(folder), 3),
        ]
    for name, ratio, most in ratios:
        print(f"{name}: {ratio:.2f} (at most {most})")
    sys.exit(any(ratio > most for _, ratio, most in ratios))
