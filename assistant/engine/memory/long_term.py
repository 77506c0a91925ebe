"""What is remembered of each user from thread to thread, in a LangGraph store.

One mechanism serves all four kinds: a memory's id is made from its subject, so a later memory on
the same subject takes the place of the earlier one.
"""

import hashlib
import re
import sys
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from langgraph.store.base import BaseStore

from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Language
from assistant.engine.core.values import Value
from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.likeness import Likeness, words_in

Kind = Literal["profile", "fact", "episode", "instruction"]
MOST_MEMORIES = 200
MOST_CHARS = 300
_ROOT = "memories"


class Memory(Value):
    id: str
    kind: Kind
    # The user's name for the thing, the setting's value, or else their own sentence.
    text: str = ""
    dimension: str | None = None
    key: str | None = None
    setting: Literal["language", "unit"] | None = None
    # Unix time.
    saved: float = 0

    @property
    def is_free_text(self) -> bool:
        """Code applies all other memories. These can only be shown, to the user or to a model."""
        return self.key is None and self.setting is None

    def thing(self, catalogue: Catalogue) -> Entity | None:
        """None too when the thing has since left the data."""
        return catalogue.entities.get(self.dimension or "", {}).get(self.key or "")


@dataclass(frozen=True)
class Memories:
    store: BaseStore
    naming: Callable[[Language], Naming]
    likeness: Likeness
    # The phrases that stand for the profile's thing, such as "here".
    here: Collection[str] = ()

    def add(self, user: str, request: Request) -> tuple[Memory, Memory | None]:
        """Write what a `remember` request says. Returns it, and the memory that it replaced."""
        memory, known = self._from_request(request), self.list(user)
        # The clock can step back, and two hosts' clocks differ.
        memory = memory.but(saved=max(time.time(), known[-1].saved + 1e-6 if known else 0))
        old = next((each for each in known if each.id == memory.id), None)
        if old is None and len(known) >= MOST_MEMORIES:
            # What the user never asked to have kept goes first.
            order = ("episode", "fact", "instruction", "profile")
            old = min(known, key=lambda each: order.index(each.kind))
            self.erase(user, old.id)
        self.store.put(_namespace(user), memory.id, memory.stored())
        return memory, old

    def erase(self, user: str, id: str | None = None) -> None:
        """Erase one of the user's memories, or all of them."""
        for key in [memory.id for memory in self.list(user)] if id is None else [id]:
            self.store.delete(_namespace(user), key)

    def describe(self, memory: Memory, language: Language) -> str:
        naming = self.naming(language)
        words = naming.words
        if memory.dimension and memory.key:
            return words.say(
                f"memory.{memory.kind}",
                words=memory.text,
                thing=words.label(memory.dimension),
                name=naming.name(memory.dimension, memory.key),
            )
        if memory.setting == "language":
            return words.say(f"memory.language.{memory.text or 'any'}")
        if memory.setting == "unit":
            return words.say("memory.unit", unit=words.label(f"{memory.text}s"))
        return words.say("memory.said", words=memory.text)

    def closest(self, query: str, among: Sequence[Memory]) -> Sequence[tuple[Memory, float]]:
        """Those that bear on the query, best first, each with its likeness from 0 to 1."""
        scored = []
        for memory in among:
            wordings = [self.describe(memory, language) for language in get_args(Language)]
            wordings += self.here if memory.kind == "profile" else ()
            score = self.likeness.by_words(query, memory.text, *wordings)
            if memory.is_free_text:
                score = max(score, self.likeness.by_meaning(query, memory.text))
            scored.append((memory, score))
        bearing = (pair for pair in scored if pair[1] >= Likeness.BEARS)
        return sorted(bearing, key=lambda pair: -pair[1])

    def bearing(self, known: Sequence[Memory], message: str) -> Sequence[str]:
        """For a prompt: all free instructions, and the free facts that bear on the message."""
        free = [each for each in known if each.is_free_text]
        orders = [each for each in reversed(free) if each.kind == "instruction"]
        facts = self.closest(message, [each for each in free if each.kind != "instruction"])
        return [each.text for each in (*orders, *(memory for memory, _ in facts))]

    def list(self, user: str) -> Sequence[Memory]:
        """Oldest first."""
        items = self.store.search(_namespace(user), limit=2 * MOST_MEMORIES)
        return sorted((Memory.model_validate(item.value) for item in items), key=lambda m: m.saved)

    def _from_request(self, request: Request) -> Memory:
        text = request.unit or " ".join(request.text.split())
        dimension, keys = next(iter(request.include.items()), (None, (None,)))
        setting = "language" if request.fields else "unit" if request.unit else None
        if request.record == "profile" or setting:
            subject = setting or "profile"
        elif dimension:
            subject = f"name {words_in(text)}"
        else:
            subject = f"{request.record} {self._subject(text)}"
        return Memory.model_validate(
            {
                "id": hashlib.sha256(subject.encode()).hexdigest()[:12],
                "kind": request.record,
                "text": text,
                "dimension": dimension,
                "key": keys[0],
                "setting": setting,
            }
        )

    def _subject(self, sentence: str) -> Sequence[str]:
        """What stands before the last "is": "the van's day is Friday" corrects "… is Monday"."""
        verbs = "|".join(self.naming(each).words.say("memory.verbs") for each in get_args(Language))
        found = re.fullmatch(rf"(.+)(?:{verbs}).+", sentence, re.IGNORECASE)
        subject = self.likeness.telling(found[1]) if found else []
        return subject or words_in(sentence) or [sentence]


def standing(memories: Sequence[Memory], setting: str) -> str | None:
    return next((each.text for each in memories if each.setting == setting and each.text), None)


def copy_memories(source: BaseStore, target: BaseStore, wanted: Callable[[Memory], bool]) -> None:
    """Of all users. What the target has on the same subject stays."""
    for item in source.search((_ROOT,), limit=sys.maxsize):
        if not target.get(item.namespace, item.key) and wanted(Memory.model_validate(item.value)):
            target.put(item.namespace, item.key, item.value)


def share_memories(store: BaseStore, user: str, heir: str) -> None:
    """What the heir has on the same subject stays."""
    for item in store.search(_namespace(user), limit=2 * MOST_MEMORIES):
        if not store.get(_namespace(heir), item.key):
            store.put(_namespace(heir), item.key, item.value)


def _namespace(user: str) -> tuple[str, str]:
    # A store joins the parts with dots and searches by prefix. Digests have no dot, and all are
    # of one length, so no user's is the start of another's.
    return _ROOT, hashlib.sha256(user.encode()).hexdigest()
