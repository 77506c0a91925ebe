"""Finds the chunks that may answer a question, and gives each the probability that it does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded
from assistant.engine.core.wording import read_toml
from assistant.engine.knowledge.analyzer import MINOR, Analyzer, Key
from assistant.engine.knowledge.chunks import Chunk, Hit, render
from assistant.engine.knowledge.copies import distinct, is_chinese, originals
from assistant.engine.knowledge.embeddings import MODEL_SHARE, ModelUnavailable, Reranker
from assistant.engine.knowledge.lexical import RELATED, Floats, WordIndex
from assistant.engine.knowledge.question import Question, read_question
from assistant.engine.knowledge.vectors import Vectors

_NEIGHBOURS = 80
_CANDIDATES = 8
# Among fewer lines than this, none can stand out by meaning, so words alone decide.
_LEAST_LINES = 4
# What a term counts for when it is only in the background.
_BACKGROUND = 0.6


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
        self._originals = originals(chunks)
        self._words = WordIndex(chunks, self._analyzer, self._originals)
        self._readings = [line.reading for chunk in chunks for line in chunk.lines]
        # A copy has its original's texts, so that they are embedded once.
        firsts = [chunks[at] for at in self._originals]
        self._texts = [
            first.in_context(line.reading)
            for first, chunk in zip(firsts, chunks, strict=True)
            for line in chunk.lines
        ]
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
        return weigh(hits, self._weights[models_used(hits[0].features)])

    def _similarity(self, question: Question, deadline: Deadline) -> Floats | None:
        """How far each line stands out by meaning. Any embedder's cosines come to one scale."""
        vectors = self._vectors
        near = vectors.nearest(self._texts, question.text, _NEIGHBOURS, deadline) if vectors else {}
        if len(near) < _LEAST_LINES:
            return None
        cosines = np.array(list(near.values()))
        similarity = np.zeros(len(self._texts))
        similarity[list(near)] = (cosines - cosines.min()) / (5 * np.unique(cosines).std() + 1e-9)
        return similarity

    def _candidates(self, question: Question, similarity: Floats | None) -> list[Hit]:
        matches = self._words.match(question.terms)
        asked = np.array(question.asked)
        minor = np.array([term.minor for term in question.terms])
        # A word that the glossary knows would have been found in any wording or language.
        subject = asked & ~minor & [bool(term.synonyms) for term in question.terms]
        weight = matches.idf * np.where(minor, MINOR, 1) * np.where(asked, 1, _BACKGROUND)
        share = weight / weight.sum()
        nowhere = 1 - matches.chunk.max(axis=0)

        in_line, in_chunk = matches.line @ share, matches.chunk @ share
        found = (in_line + in_chunk) / 2
        if similarity is not None:
            found += 0.4 * similarity
        said, lacking = self._analyzer.keys(question.text), self._analyzer.lacking(question.text)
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
            lacks = self._analyzer.lacking(f"{chunk.heading}. {self._readings[line]}")
            features = {
                "base": 1.0,
                "line": in_line[line],
                "heading_asked": self._analyzer.share_in(chunk.heading, said),
                "title_unasked": not self._analyzer.share_in(chunk.title, said),
                "special_case": self._is_special_case(chunk, self._readings[line], said),
                "same_lack": bool(lacking & lacks),
                "matched": np.log1p(matches.chunk[line] @ weight),
                "subject_missing": ((matches.chunk[line] < RELATED) & subject).any(),
                "unheard_of": nowhere * asked @ share,
                "wants_figure": question.answer_type is not None,
                "lines": np.log(len(lines)),
                "story": 1 - asked @ share,
                "wrong_kind": wrong[scores.argmax()],
                "other_language": is_chinese(question.text) != is_chinese(self._texts[line]),
            }
            if similarity is not None:
                features["vectors"] = similarity[lines].max()
            hits.append(Hit(chunk, tuple(scores), {k: float(v) for k, v in features.items()}))
        hits.sort(key=lambda hit: -max(hit.line_scores))
        return _with_rivals(distinct(hits, self._analyzer, _CANDIDATES))

    def _is_special_case(self, chunk: Chunk, line: str, said: set[Key]) -> bool:
        """Whether the line names its document's subject, and the question does not.

        "Online orders are refunded by post" is not about refunds in general.
        """
        subject = {k for t in self._analyzer.terms(chunk.title) if not t.minor for k in t.keys}
        return subject.isdisjoint(said) and not subject.isdisjoint(self._analyzer.keys(line))

    def _best(self, line_scores: Floats, count: int) -> list[int]:
        """The chunks with the best lines, and of exact copies only the best."""
        scores = np.maximum.reduceat(line_scores, self._words.starts)
        best: dict[int, int] = {}
        for at in np.argsort(-scores, kind="stable").tolist():
            if scores[at] <= 0 or len(best) == count:
                break
            best.setdefault(self._originals[at], at)
        return list(best.values())


def weigh(hits: Sequence[Hit], weights: Mapping[str, float]) -> list[Hit]:
    """The hits with their probabilities, best first."""
    odds = np.exp([sum(weights.get(k, 0) * v for k, v in hit.features.items()) for hit in hits])
    probabilities = (odds / (1 + odds.sum())).tolist()
    scored = [replace(hit, probability=x) for hit, x in zip(hits, probabilities, strict=True)]
    return sorted(scored, key=lambda hit: -hit.probability)


def models_used(features: Mapping[str, float]) -> str:
    """Names the table of weights.toml that goes with these features."""
    return "_".join(["words", *(name for name in ("vectors", "reranker") if name in features)])


def _with_rivals(hits: Sequence[Hit]) -> list[Hit]:
    """Adds to each special case how well the heading of a general rule fits the question."""
    general = (hit.features["heading_asked"] for hit in hits if not hit.features["special_case"])
    fit = max(general, default=0)
    return [
        replace(hit, features={**hit.features, "general_rival": hit.features["special_case"] * fit})
        for hit in hits
    ]


def _reranked(
    hits: list[Hit], question: Question, reranker: Reranker, deadline: Deadline
) -> list[Hit]:
    """The hits with the reranker's features, or as they were if it is missing or too slow."""
    allowed = Deadline(deadline.remaining * MODEL_SHARE)

    def read(hit: Hit) -> float:
        deadline.check()
        allowed.check()
        passage = hit.chunk.in_context(render(hit.chunk.lines))
        return reranker(question.in_words_of(passage), passage)

    try:
        scores = deadline.run(lambda: allowed.run(lambda: [read(hit) for hit in hits]))
    except (DeadlineExceeded, ModelUnavailable):
        deadline.check()
        return hits
    total = float(np.logaddexp.reduce(scores))
    return [
        replace(
            hit, features={**hit.features, "reranker": x / 5, "reranker_share": (x - total) / 5}
        )
        for hit, x in zip(hits, scores, strict=True)
    ]
