"""The wording of the prompts, from prompts.toml. A domain's own file overrides single entries."""

from typing import Any

from langchain_core.messages import SystemMessage

from assistant.engine.chat_model.context import Block, Keep
from assistant.engine.core.wording import read_toml
from assistant.engine.domain.domain import Domain


class Prompts:
    def __init__(self, domain: Domain) -> None:
        self._topics = domain.templates["topics"]["en"]
        self._sections: dict[str, dict[str, Any]] = {}
        for path in (folder / "prompts.toml" for folder in domain.folders):
            for name, entries in (read_toml(path) if path.exists() else {}).items():
                self._sections.setdefault(name, {}).update(entries)

    def __getitem__(self, section: str) -> dict[str, Any]:
        return self._sections[section]

    def rules(self, purpose: str, **values: object) -> Block:
        """The same on every turn, so that a provider can cache it. It holds no user's text."""
        text = self["rules"][purpose].strip().format(topics=self._topics, **values)
        return Block("rules", Keep.ALWAYS, [(SystemMessage(text),)])
