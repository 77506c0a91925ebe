"""Fits the weights in data/common/confidence.json, and shows what each threshold would give.

    python -m tests.benchmarks.confidence [--write] [--show] [--kept FILE]

Every candidate of every turn in tests/sets is run and judged. The thread then goes on from a right
one, if there is any. The figures are for sets that the weights were not fitted on.
"""

import argparse
import json
import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from assistant.agent.runner import Runner
from assistant.agent.tools import run_tool
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import DOCUMENTS, SAY, Question
from assistant.engine.core.reply import Reply
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import CJK
from assistant.engine.memory.tools import MEMORY_TOOLS
from assistant.engine.planning.confidence import FILE, Confidence, described
from assistant.engine.planning.deciding import ANSWER
from tests.sets.judge import load, set_names
from tests.sets.playing import opened

FOLDS, LEAST_SHARE = 3, 0.01


class Teacher:
    """Stands in for the confidence model: it notes which candidates are right, and picks one."""

    def __init__(self, runner, questions):
        self.runner, self.questions, self.turn, self.noted = runner, questions, None, []

    def ranked(self, candidates, focus, domain):
        judged = [
            (features, self._verdict(each.outcome), each)
            for each, features in described(candidates, focus, domain)
            if features["share"] >= LEAST_SHARE
        ]
        self.noted.append(
            [(f, verdict, f"{self.turn.say} {c.outcome.stored()}") for f, verdict, c in judged]
        )
        right = [(1.0, each) for _, verdict, each in judged if verdict == "right"]
        return right or Confidence.shipped().ranked(candidates, focus, domain)

    def _verdict(self, outcome):
        turn, language = self.turn, "zh" if CJK.search(self.turn.say) else "en"
        if isinstance(outcome, Question):
            parts = {"status": "clarify", "text": outcome.text, "options": list(outcome.options)}
        elif outcome.tool == DOCUMENTS:
            return "right" if turn.topic == "policy" or "declined" in turn.status else "unanswered"
        elif outcome.tool in MEMORY_TOOLS:
            return "wrong"
        else:
            parts = None
            with suppress(Refusal):
                result = run_tool(outcome, language, self.runner.new_turn(), self.runner.services)
                parts = result.cut().model_dump(include={"status", "text", "tables"})
            if outcome.tool == SAY and turn.topic == "policy" and turn.status == ["answered"]:
                return "unanswered"
            if parts is None:
                return "right" if "declined" in turn.status else "unanswered"
        return self.questions.verdict(turn, Reply(language=language, **parts))


def judged_turns(name):
    """For each turn that is one question: its kind, and each candidate's features and verdict."""
    with tempfile.TemporaryDirectory() as scratch:
        questions = load(name, Path(scratch) / "tables")
        with closing(opened(name, Path(scratch) / "home")) as own:
            teacher = Teacher(own, questions)
            planner = replace(own.services.planner, confidence=teacher)
            runner = Runner(replace(own.services, planner=planner), own.threads)
            for chat in questions.chats:
                for turn in chat.turns:
                    teacher.turn, teacher.noted = turn, []
                    runner.run(turn.say, chat.id, runner.new_turn(chat.id))
                    if len(teacher.noted) == 1 and teacher.noted[0] and turn.topic != "mixed":
                        yield chat.kind, teacher.noted[0]


def fitted(turns):
    candidates = [candidate for _, each in turns for candidate in each]
    vectors = DictVectorizer()
    matrix = vectors.fit_transform(features for features, _, _ in candidates)
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=2000)
    model.fit(matrix, [verdict == "right" for _, verdict, _ in candidates])
    weights = zip(vectors.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    return {name: weight for name, weight in weights if abs(weight) > 0.02}


def best_of(candidates, weights):
    """The best candidate's probability of being right, its verdict, and what it is."""
    scores = [
        sum(weights.get(n, 0) * value for n, value in each.items()) for each, *_ in candidates
    ]
    features, verdict, said = candidates[int(np.argmax(scores))]
    gives_a_figure = "query" in features or "tool" in features
    return 1 / (1 + np.exp(-max(scores))) if gives_a_figure else 1, verdict, said


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--write", action="store_true", help="save the weights")
    parser.add_argument("--kept", type=Path, help="keep the judged candidates here between runs")
    parser.add_argument("--show", action="store_true", help="list the confident misses")
    arguments = parser.parse_args()
    if arguments.kept and arguments.kept.exists():
        sets = json.loads(arguments.kept.read_text())
    else:
        sets = {name: list(judged_turns(name)) for name in set_names()}
        if arguments.kept:
            arguments.kept.write_text(json.dumps(sets))
    results = []
    for fold in range(FOLDS):
        unseen = list(sets)[fold::FOLDS]
        weights = fitted([turn for name in sets if name not in unseen for turn in sets[name]])
        results += [
            best_of(c, weights) for n in unseen for kind, c in sets[n] if kind != "documents"
        ]
    for chance, verdict, said in results if arguments.show else ():
        if verdict == "wrong" and chance >= ANSWER:
            print(f"{chance:.2f} {said}")
    print(f"{len(results)} data turns\nthreshold  right  wrong")
    for threshold in np.arange(0.3, 0.95, 0.1):
        verdicts = [verdict for chance, verdict, _ in results if chance >= threshold]
        shares = (f"{verdicts.count(each) / len(results):7.1%}" for each in ("right", "wrong"))
        print(f"{threshold:9.1f}{''.join(shares)}")
    if arguments.write:
        weights = fitted([turn for turns in sets.values() for turn in turns])
        (shipped("data") / FILE).write_text(json.dumps(weights, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
