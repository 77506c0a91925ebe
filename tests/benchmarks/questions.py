"""Plays the question sets in tests/sets, and prints how many replies are right and wrong.

python -m tests.benchmarks.questions [SET...] [--show]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from tests.sets.judge import load, set_names
from tests.sets.playing import opened, play


def judged(name, show):
    """Yields the chat and the verdict of each turn."""
    with tempfile.TemporaryDirectory() as scratch:
        questions = load(name, Path(scratch) / "tables")
        with closing(opened(name, Path(scratch) / "home")) as runner:
            for chat, turn, reply in play(runner, questions.chats):
                verdict = questions.verdict(turn, reply)
                if show and verdict != "right":
                    check = questions.failed_check(turn, reply)
                    print(f"{name} {chat.id}, {verdict} ({check}): {turn.say}")
                    print(f"    {reply.status}: {reply.text[:300]!r}")
                yield chat, verdict


def report(title, results):
    kinds, languages, total = defaultdict(Counter), defaultdict(Counter), Counter()
    for chat, verdict in results:
        for counts in (kinds[chat.kind], languages[chat.language], total):
            counts[verdict] += 1
    print(f"\n{title:12}{'turns':>6}{'right':>14}{'wrong':>14}")
    for group, counts in [*sorted(kinds.items()), *sorted(languages.items()), ("all", total)]:
        shares = (f"{counts[v]:7}{counts[v] / counts.total():7.1%}" for v in ("right", "wrong"))
        print(f"  {group:10}{counts.total():6}{''.join(shares)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help="default: every set")
    parser.add_argument("--show", action="store_true", help="print each turn that is not right")
    arguments = parser.parse_args()
    names = arguments.sets or set_names()
    if unknown := [name for name in names if name not in set_names()]:
        parser.error(f"there is no set {', '.join(unknown)}. Choose from {', '.join(set_names())}.")
    everything = []
    for name in names:
        results = list(judged(name, arguments.show))
        report(name, results)
        everything += results
    if len(names) > 1:
        report("together", everything)


if __name__ == "__main__":
    main()
