"""Measures document answers on the development corpora, and fits the evidence's weights.

python tests/benchmarks/documents.py          score, each corpus with weights fitted on the others
python tests/benchmarks/documents.py --fit    also write data/common/knowledge/weights.toml
python tests/benchmarks/documents.py --scale  time a question on many documents against a few
"""

import argparse
import re
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.shipped import shipped
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.knowledge.embeddings import load_embeddings, load_reranker
from assistant.engine.knowledge.quoting import quote
from assistant.engine.knowledge.ranking import models_used, weigh
from assistant.engine.storage.home import open_storage
from assistant.engine.storage.tables import JOURNAL
from assistant.settings import load_settings

CORPORA = Path(__file__).parents[1] / "engine" / "knowledge" / "corpora"
FOLDERS = (shipped("data") / "common", shipped("data") / "retail")
SHRINKAGE = 2
COPIES = 50
HEADER = """\
# What each sign that a passage answers a question adds to its log odds, for each set of models.
# Written by `python tests/benchmarks/documents.py --fit`. docs/documents.md explains the signs.
"""


@contextmanager
def knowledge(documents, embeddings, reranker):
    with tempfile.TemporaryDirectory() as home, closing(open_storage(Path(home), JOURNAL)) as store:
        base = KnowledgeBase(store, embeddings, FOLDERS, reranker=reranker)
        base.add([documents])
        base.prepare()
        yield base


def answers(passage, case):
    wanted = re.escape(case.get("quote", ""))
    found = not wanted or re.search(rf"(?<![\d.]){wanted}(?!\d)", passage.text, re.IGNORECASE)
    return bool(found) and passage.document == case.get("source")


def collect(embeddings, reranker):
    """Each question with its candidates, by corpus."""
    found = {}
    for path in sorted(CORPORA.glob("*.toml")):
        documents = path.with_suffix("")
        if path.stem == "demo":
            documents = shipped("knowledge_base") / "retail"
        listed = tomllib.loads(path.read_text(encoding="utf-8"))
        cases = listed["questions"] + [{"say": x, "off_topic": True} for x in listed["off_topic"]]
        with knowledge(documents, embeddings, reranker) as base:
            found[path.stem] = [
                (case, base.rank(case["say"], Deadline(600), case.get("context", "")))
                for case in cases
            ]
    return found


def fit(cases):
    """Multinomial logistic regression over a question's candidates and "none of them"."""
    cases = [(case, hits) for case, hits in cases if hits]
    names = list(cases[0][1][0].features)
    examples = []
    for case, hits in cases:
        right = [answers(hit.chunk.passage(0), case) for hit in hits]
        rows = [[hit.features[name] for name in names] for hit in hits]
        examples.append((np.array([*rows, [0] * len(names)]), np.array([*right, not any(right)])))

    # Shrinking by each feature's spread leaves a rare sign its weight.
    spread = np.vstack([rows for rows, _ in examples]).std(axis=0)
    penalty = SHRINKAGE * spread**2

    def loss(weights):
        total, slope = penalty @ weights**2, 2 * penalty * weights
        for rows, right in examples:
            odds = np.exp(rows @ weights - (rows @ weights).max())
            total -= np.log(odds[right].sum() / odds.sum())
            slope += (odds / odds.sum() - odds * right / odds[right].sum()) @ rows
        return total, slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def verdict(case, quoted):
    if not quoted:
        return "unanswered" if "source" in case else "right"
    return "right" if any(answers(passage, case) for passage in quoted) else "wrong"


def score(embeddings, reranker):
    """Prints the held-out score, and returns the weights fitted on all as TOML."""
    corpora = collect(embeddings, reranker)
    tally, declined, off_topic = Counter(), Counter(), Counter()
    needless = 0
    for name, cases in corpora.items():
        weights = fit([case for other in corpora if other != name for case in corpora[other]])
        for case, hits in cases:
            quoted = quote(weigh(hits, weights))
            outcome = verdict(case, quoted)
            needless += outcome == "right" and not all(answers(each, case) for each in quoted)
            (off_topic if "off_topic" in case else tally)[outcome] += 1
            declined[outcome] += not case.keys() & {"source", "off_topic"}
    everything = [case for cases in corpora.values() for case in cases]
    models = models_used(next(hits[0].features for _, hits in everything if hits))
    shares = ", ".join(f"{k} {tally[k] / tally.total():.1%}" for k in sorted(tally))
    print(f"{models}: {shares} of {tally.total()}; ", end="")
    print(f"declined {declined['right']} of {declined.total()} unanswerable", end="")
    print(f" and {off_topic['right']} of {off_topic.total()} off topic; ", end="")
    print(f"{needless} right answers came with a needless passage")
    return f"\n[{models}]\n" + "".join(f"{k} = {v}\n" for k, v in fit(everything).items())


def scale(embeddings, reranker):
    cases = tomllib.loads((CORPORA / "fashion.toml").read_text(encoding="utf-8"))["questions"][:20]
    medians = []
    for copies in (1, COPIES):
        with tempfile.TemporaryDirectory() as folder:
            for path in (CORPORA / "fashion").iterdir():
                for copy in range(copies):
                    text = path.read_text(encoding="utf-8").replace("# ", f"# {copy} ", 1)
                    Path(folder, f"{copy}-{path.name}").write_text(text, encoding="utf-8")
            started = time.perf_counter()
            with knowledge(Path(folder), embeddings, reranker) as base:
                adding, seconds = time.perf_counter() - started, []
                for case in cases:
                    started = time.perf_counter()
                    base.answer(case["say"], Deadline(600))
                    seconds.append(time.perf_counter() - started)
                medians.append(statistics.median(seconds))
                count = len(base.documents())
        print(f"{count} documents: added in {adding:.1f} s, median answer {medians[-1]:.2f} s")
    print(f"{COPIES} times the documents take {medians[1] / medians[0]:.1f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    folder = load_settings({}).cache
    embeddings, reranker = load_embeddings("builtin", folder), load_reranker("builtin", folder)
    if options.scale:
        return scale(embeddings, reranker)
    tables = [score(e, r) for r in (None, cache(reranker)) for e in (None, embeddings)]
    if options.fit:
        path = FOLDERS[0] / "knowledge" / "weights.toml"
        path.write_text(HEADER + "".join(tables), encoding="utf-8")
    return None


if __name__ == "__main__":
    main()
