"""Says the importer's tables, fields and messages in the page's language, with no flags."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from assistant.engine.core.wording import read_toml
from assistant.engine.importing.declarations import Imports
from ui.site import Visit

_VALUE = re.compile(r"\{(\w+)\}")
_SENTENCE_WITH_FLAG = re.compile(r"(?<=\. )[^.]*(?:--\w|`assistant ).*")


@dataclass(frozen=True)
class Message:
    text: str
    # What stood in the importer's sentence, by the names that the catalogue gives it.
    values: Mapping[str, str] = field(default_factory=dict)
    # The key of the choice that settles it.
    asks: str = ""


@dataclass(frozen=True)
class ImportWording:
    visit: Visit
    imports: Imports | None

    def field(self, name: str) -> str:
        words = self.visit.words
        name, _, place = name.partition("@")
        if place:
            return self.visit.say("choose.spread", field=self.field(name), place=place)
        if words.has(f"page.field.{name}"):
            return self.visit.say(f"field.{name}")
        for link in (k for t in (self.imports.targets if self.imports else ()) for k in t.links):
            if name in link.fields and name.startswith(f"{link.column}_"):
                thing, part = self.field(link.column), self.field(link.fields[name])
                return self.visit.say("field.part", thing=thing, part=part)
        return words.label(name)

    def message(self, text: str) -> Message:
        """One that the catalogues lack stays in English, without its advice on flags."""
        for pattern, entry in catalogue(tuple(self.visit.runner.services.domain.folders)):
            if match := pattern.fullmatch(text):
                values = match.groupdict()
                shown = {name: self._value(name, value) for name, value in values.items()}
                said = entry[self.visit.words.language].format_map(shown)
                return Message(said, values, entry.get("asks", "").format_map(values))
        return Message(_SENTENCE_WITH_FLAG.sub("", text).strip())

    def say(self, text: str) -> str:
        return self.message(text).text

    def _value(self, name: str, text: str) -> str:
        words = self.visit.words
        if name == "said":
            return self.say(text)
        if name == "items":
            return self.visit.say("upload.semicolon").join(map(self.say, text.split("; ")))
        if name not in ("table", "tables", "field", "fields"):
            return text
        word = self.field if "field" in name else lambda each: self.visit.table_name(each).lower()
        either = self.visit.say("upload.or")
        return words.join(either.join(map(word, each.split(" or "))) for each in text.split(", "))


@cache
def catalogue(folders: Sequence[Path]) -> list[tuple[re.Pattern[str], dict[str, str]]]:
    """A domain's entries come before the shared ones."""
    files = (folder / "import_messages.toml" for folder in reversed(folders))
    entries = [each for file in files if file.is_file() for each in read_toml(file).items()]
    return [(_pattern(key), {"key": key, "en": key} | entry) for key, entry in entries]


def _pattern(key: str) -> re.Pattern[str]:
    """`{n}` is a number, `{_}` is text that is not kept, and any other name is text that is."""
    parts = _VALUE.split(key)
    parts[::2] = map(re.escape, parts[::2])
    special = {"_": ".*?", "n": r"(?P<n>[\d,]+)"}
    parts[1::2] = (special.get(name, f"(?P<{name}>.*?)") for name in parts[1::2])
    return re.compile("".join(parts), re.DOTALL)
