"""Finds the chunks that may answer a question, and gives each the probability that it does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded
from assistant.engine.core.wording import CJK, read_toml
from assistant.engine.knowledge.analyzer import Analyzer
from assistant.engine.knowledge.chunks import Chunk, Hit, render
from assistant.engine.knowledge.embeddings import MODEL_SHARE, ModelUnavailable, Reranker
from assistant.engine.knowledge.lexical import Floats, WordIndex
from assistant.engine.knowledge.question import Question, read_question
from assistant.engine.knowledge.vectors import Vectors

_NEIGHBOURS = 80
_CANDIDATES = 8
# What a term counts for when it is a minor one, and when it is only in the background.
_MINOR, _BACKGROUND = 0.5, 0.6


class Ranker:
    """Searches one unchanging set of chunks."""

    def __init__(
        self,
        chunks: Sequence[Chunk],
        folders: Sequence[Path],
        vectors: Vectors | None,
        reranker: Reranker | None,
    ) -> None:
        self._chunks = chunks
        self._vectors = vectors
        self._reranker = reranker
        self._analyzer = Analyzer(folders)
        self._words = WordIndex(chunks, self._analyzer)
        self._readings = [line.reading for chunk in chunks for line in chunk.lines]
        self._texts = [chunk.in_context(line.reading) for chunk in chunks for line in chunk.lines]
        # Each chunk's headings are embedded too, after all the lines.
        self._texts += [chunk.in_context("") for chunk in chunks]
        self._weights: dict[str, dict[str, float]] = {}
        for path in (path for folder in folders for path in folder.glob("knowledge/weights.toml")):
            self._weights |= read_toml(path)

    def prepare(self, deadline: Deadline) -> None:
        """Index the chunks and load the models, so that no question waits for either."""
        if self._texts:
            self.rank(self._texts[0], deadline)

    def rank(self, text: str, deadline: Deadline, context: str = "") -> list[Hit]:
        """Best first. The probabilities add up to less than 1, since no chunk may answer."""
        question = read_question(text, self._analyzer, context)
        if not self._chunks or not question.terms:
            return []
        hits = self._candidates(question, self._similarity(question, deadline))
        if self._reranker:
            hits = _reranked(hits, question, self._reranker, deadline)
        if not hits:
            return []
        weights = self._weights[models_used(hits[0].features)]
        odds = np.exp([sum(weights[k] * v for k, v in hit.features.items()) for hit in hits])
        probabilities = odds / (1 + odds.sum())
        scored = [
            replace(hit, probability=float(x)) for hit, x in zip(hits, probabilities, strict=True)
        ]
        return sorted(scored, key=lambda hit: -hit.probability)

    def _similarity(self, question: Question, deadline: Deadline) -> Floats | None:
        """How far each line stands out by meaning. Any embedder's cosines come to one scale."""
        vectors = self._vectors
        near = vectors.nearest(self._texts, question.text, _NEIGHBOURS, deadline) if vectors else {}
        if not near:
            return None
        cosines = np.array(list(near.values()))
        similarity = np.zeros(len(self._texts))
        similarity[list(near)] = (cosines - cosines.min()) / (5 * cosines.std() + 1e-9)
        return similarity

    def _candidates(self, question: Question, similarity: Floats | None) -> list[Hit]:
        matches = self._words.match(question.terms)
        asked = np.array(question.asked)
        minor = np.array([term.minor for term in question.terms])
        # A word that the glossary knows would have been found in any wording or language.
        subject = asked & ~minor & [bool(term.synonyms) for term in question.terms]
        weight = matches.idf * np.where(minor, _MINOR, 1) * np.where(asked, 1, _BACKGROUND)
        share = weight / weight.sum()
        nowhere = 1 - matches.chunk.max(axis=0)

        in_line, in_chunk = matches.line @ share, matches.chunk @ share
        found = (in_line + in_chunk) / 2
        if similarity is not None:
            found += 0.4 * similarity[: len(found)]
        hits = []
        for at in self._best(found, 3 * _CANDIDATES):
            chunk, start = self._chunks[at], self._words.starts[at]
            lines = np.arange(start, start + len(chunk.lines))
            expected = question.answer_type
            wrong = np.array(
                [expected and not expected.in_answer.search(self._readings[n]) for n in lines], bool
            )
            scores = found[lines] - 0.2 * wrong
            line = lines[scores.argmax()]
            features = {
                "base": 1.0,
                "line": in_line[line],
                "topic": matches.topic[line] @ share,
                "matched": np.log1p(matches.chunk[line] @ weight),
                "subject_missing": (1 - matches.chunk[line]) * subject @ weight,
                "subject_nowhere": nowhere * subject @ weight,
                "unheard_of": nowhere * asked @ share,
                "wants_figure": question.answer_type is not None,
                "terms": np.log(len(question.terms)),
                "lines": np.log(len(lines)),
                "story": 1 - asked @ share,
                "wrong_kind": wrong[scores.argmax()],
                "other_language": _is_chinese(question.text) != _is_chinese(self._texts[line]),
            }
            if similarity is not None:
                features["vectors"] = similarity[lines].max()
                features["heading_vector"] = similarity[len(found) + at]
            hits.append(Hit(chunk, tuple(scores), {k: float(v) for k, v in features.items()}))
        return sorted(hits, key=lambda hit: -max(hit.line_scores))[:_CANDIDATES]

    def _best(self, line_scores: Floats, count: int) -> list[int]:
        """The chunks with the best lines."""
        scores = np.maximum.reduceat(line_scores, self._words.starts)
        return [int(at) for at in np.argsort(-scores, kind="stable")[:count] if scores[at] > 0]


def models_used(features: Mapping[str, float]) -> str:
    """Names the table of weights.toml that goes with these features."""
    return "_".join(["words", *(name for name in ("vectors", "reranker") if name in features)])


def _reranked(
    hits: list[Hit], question: Question, reranker: Reranker, deadline: Deadline
) -> list[Hit]:
    """The hits with the reranker's features, or as they were if it is missing or too slow."""
    allowed = Deadline(deadline.remaining * MODEL_SHARE)

    def read(hit: Hit) -> Hit:
        deadline.check()
        allowed.check()
        passage = hit.chunk.in_context(render(hit.chunk.lines))
        log_odds = reranker(question.in_words_of(passage), passage)
        return replace(hit, features={**hit.features, "reranker": log_odds / 5})

    try:
        return deadline.run(lambda: allowed.run(lambda: [read(hit) for hit in hits]))
    except (DeadlineExceeded, ModelUnavailable):
        deadline.check()
        return hits


def _is_chinese(text: str) -> bool:
    return len(CJK.findall(text)) > len(text) / 5
