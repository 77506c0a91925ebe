"""An index of words and meanings, which says how much of a question each line covers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assistant.engine.knowledge.analyzer import Analyzer, Key, Term
from assistant.engine.knowledge.chunks import Chunk

Floats = NDArray[np.float64]
# What a related word is worth beside the word itself.
RELATED = 0.6


@dataclass(frozen=True)
class Matches:
    """A row for each line of the documents, a column for each term: 1 where it has the term."""

    # In the line or its heading.
    line: Floats
    # Anywhere in the line's chunk or the headings above it.
    chunk: Floats
    # Each term's inverse document frequency: 1 if at most one chunk has it, near 0 if all do.
    idf: Floats


class WordIndex:
    def __init__(self, chunks: Sequence[Chunk], analyzer: Analyzer, originals: list[int]) -> None:
        self._distinct = sorted(set(originals))
        sizes = [len(chunk.lines) for chunk in chunks]
        # The chunk of each line, and the first line of each chunk.
        self.owners = np.repeat(np.arange(len(chunks)), sizes)
        self.starts = np.cumsum([0, *sizes[:-1]])
        self._lines = _Postings(
            analyzer.keys(line.reading) for chunk in chunks for line in chunk.lines
        )
        self._headings = _Postings(analyzer.keys(chunk.heading) for chunk in chunks)
        self._titles = _Postings(analyzer.keys(chunk.title) for chunk in chunks)

    def match(self, terms: Sequence[Term]) -> Matches:
        lines, headings = self._lines.match(terms), self._headings.match(terms)
        topics = np.maximum(headings, self._titles.match(terms))
        chunks = np.maximum(np.maximum.reduceat(lines, self.starts), topics)
        # Copies of a document do not make its words common.
        distinct = chunks[self._distinct]
        # A handful of chunks cannot show that a word is common.
        total = max(len(distinct), 20)
        having = np.maximum((distinct == 1).sum(axis=0), 1)
        return Matches(
            line=np.maximum(lines, headings[self.owners]),
            chunk=chunks[self.owners],
            idf=np.log((total + 1) / (having + 0.5)) / np.log((total + 1) / 1.5),
        )


class _Postings:
    def __init__(self, texts: Iterable[set[Key]]) -> None:
        self._places: dict[Key, list[int]] = defaultdict(list)
        self._count = 0
        for keys in texts:
            for key in keys:
                self._places[key].append(self._count)
            self._count += 1

    def match(self, terms: Sequence[Term]) -> Floats:
        found = np.zeros((self._count, len(terms)))
        for column, term in enumerate(terms):
            for part in term.parts:
                found[self._places.get(part, []), column] += RELATED / len(term.parts)
            for key in term.keys:
                related = self._places.get(f"~{key}", [])
                found[related, column] = RELATED
            for key in term.keys:
                found[self._places.get(key, []), column] = 1
        return found
