"""Checks a model's text against its sources. Text that fails is never shown."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from assistant.engine.mentions.reader import Reader

CITATION = re.compile(r"\[(\d{1,4})\]")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|(?:\d{4}年)?\d{1,2}月\d{1,2}[日号]|(?:周|星期)[一二三四五六日天]"
)
_MINUS = re.compile(r"(?<![A-Za-z0-9%])[-−](?=\d)")
# A sentence, with the citations that follow its full stop.
_SENTENCE = re.compile(r".+?(?:(?:[.!?](?=\s|\[|$)|[。!?]|$)(?:\s*\[\d+\])*)", re.MULTILINE)
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+")
_LINK = re.compile(r"://|www\.|\]\(|\w@\w|<\w|[a-z0-9]\.(?:com|net|org|cn|io)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Checker:
    reader: Reader
    today: date

    def problem(self, text: str, known: str, passages: Sequence[str] = ()) -> str | None:
        """The first thing in the text that has no source.

        `known` is the question and the results. A passage backs only the sentences that cite it,
        so a figure from a document cannot pass for one from the database.
        """
        text = unicodedata.normalize("NFKC", text)
        if _LINK.search(text):
            return "it holds a link"
        if passages and not CITATION.search(text):
            return "it cites no passage"
        for sentence in _SENTENCE.findall(text):
            cited = [int(number) for number in CITATION.findall(sentence)]
            if not all(1 <= number <= len(passages) for number in cited):
                return "it cites a passage that was not given"
            source = "\n".join([known, *(passages[number - 1] for number in cited)])
            sentence = CITATION.sub("", sentence).strip()
            if self.figures(sentence) - self.figures(source):
                return "a number or a date has no source"
            folded = unicodedata.normalize("NFKC", source).casefold()
            for names in self._names(sentence):
                if not any(name.casefold() in folded for name in names):
                    return "a name has no source"
        return None

    def figures(self, text: str) -> set[float | str]:
        """Dates whole, and numbers by value: "1,200", "1200.00" and "一千二" are one figure."""
        text = unicodedata.normalize("NFKC", text)
        found: set[float | str] = set(_DATE.findall(text))
        for at, piece in enumerate(_MINUS.split(_DATE.sub(" ", text))):
            for place, token in enumerate(self.reader.scanner.lexicon.tokenise(piece)):
                # "One" and "一" are far more often an article than a figure.
                if token.value is not None and (token.value != 1 or token.raw[0].isdigit()):
                    found.add(-token.value if at and not place else token.value)
        return found

    def _names(self, sentence: str) -> Iterator[Sequence[str]]:
        """Each thing of the catalogue by all its names, and any other capitalised word."""
        rest = sentence
        for span in self.reader.read(sentence, self.today):
            if span.kind == "thing" and span.match == "full" and span.keys:
                things = self.reader.catalogue.entities[span.dimension or ""]
                meant = [things[key] for key in span.keys if key in things]
                yield [span.text, *(name for each in meant for name in (each.name, *each.aliases))]
                rest = rest.replace(span.text, "_")
        yield from ([word[0]] for word in _CAPITALISED.finditer(rest) if word.start())
