"""The context assembler: every prompt is built here, from blocks with token budgets."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, islice

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from assistant.engine.core.plan import Json

# A line of text, or messages that stay or go together, as a tool call must with its result.
Item = str | tuple[BaseMessage, ...]

_PIECE = re.compile(r"[A-Za-z]{1,8}|[!-/:-@\[-`{-~]{1,2}|\S")
_TAG = re.compile(r"<(?=\s*[/|A-Za-z])")
_TOKENS_A_MESSAGE = 4


class Keep(IntEnum):
    """What is kept first when a prompt cannot hold everything."""

    ALWAYS = 0
    LAST_EXCHANGES = 1
    RESULTS = 2
    RETRIEVED = 3
    GUIDANCE = 4


@dataclass(frozen=True, eq=False)
class Block:
    # Its fence, and its line in the trace. Blocks may share one.
    name: str
    keep: Keep
    # Items are dropped whole, from the end. With `newest_last`, from the start.
    items: Sequence[Item]
    budget: float = math.inf
    newest_last: bool = False


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: Sequence[Json]
    # Estimated tokens, by block.
    blocks: dict[str, int]

    @property
    def tokens(self) -> int:
        return sum(self.blocks.values())


def assemble(blocks: Sequence[Block], tools: Sequence[Json], budget: float) -> Prompt:
    """`keep` decides what fits. The blocks' own order, stable ones first, decides where it goes."""
    spent = Counter({"tools": count_tokens(compact(tools)) if tools else 0})
    kept: dict[Block, Sequence[Item]] = {}
    for block in sorted(blocks, key=lambda block: block.keep):
        room = min(block.budget, budget - spent.total())
        kept[block] = block.items if block.keep == Keep.ALWAYS else _fitting(block, room)
        spent[block.name] += _cost(block.name, kept[block])

    messages: list[BaseMessage] = []
    for name, alike in groupby(blocks, key=lambda block: block.name):
        items = [item for block in alike for item in kept[block]]
        lines = [item for item in items if isinstance(item, str)]
        messages += [message for item in items if isinstance(item, tuple) for message in item]
        if lines:
            # Many chat templates refuse two user messages in a row.
            follows = messages and isinstance(messages[-1], HumanMessage)
            before = f"{messages.pop().text}\n" if follows else ""
            messages.append(HumanMessage(before + _fenced(name, lines)))
    names = ["tools", *(block.name for block in blocks)]
    return Prompt(messages, tools, {name: spent[name] for name in names if spent[name]})


def count_tokens(text: str) -> int:
    """An estimate for any model. A Chinese character or a digit counts as a whole token."""
    return len(_PIECE.findall(text))


def clipped(text: str, tokens: int) -> str:
    first_over = next(islice(_PIECE.finditer(text), tokens, None), None)
    return f"{text[: first_over.start()].rstrip()}…" if first_over else text


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _fitting(block: Block, room: float) -> Sequence[Item]:
    step = -1 if block.newest_last else 1
    taken: list[Item] = []
    for item in block.items[::step]:
        if _cost(block.name, [*taken, item]) > room:
            break
        taken.append(item)
    return taken[::step]


def _cost(name: str, items: Sequence[Item]) -> int:
    lines = [item for item in items if isinstance(item, str)]
    messages = [message for item in items if isinstance(item, tuple) for message in item]
    calls = [
        [c["name"], c["args"]] for m in messages if isinstance(m, AIMessage) for c in m.tool_calls
    ]
    texts = [
        _fenced(name, lines) if lines else "",
        *(m.text for m in messages),
        *map(compact, calls),
    ]
    return sum(map(count_tokens, texts)) + _TOKENS_A_MESSAGE * len(messages)


def _fenced(name: str, lines: Sequence[str]) -> str:
    """Text cannot close its own fence or open another, whoever wrote it."""
    text = _TAG.sub("‹", "\n".join(lines))
    return f"<{name}>\n{text}\n</{name}>"
