"""For comparison only: a chat model that is sent the whole history, with its raw results."""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage

from assistant.engine.chat_model.client import ChatModel, Purpose
from assistant.engine.chat_model.context import Block, Keep
from assistant.engine.core.plan import Json
from assistant.engine.core.reply import Reply
from assistant.engine.core.turn import Turn
from assistant.engine.storage.transcript import Transcript


@dataclass(frozen=True)
class FullHistoryModel(ChatModel):
    transcript: Transcript

    def ask(
        self, purpose: Purpose, blocks: Sequence[Block], turn: Turn, tools: Sequence[Json] = ()
    ) -> AIMessageChunk:
        # A script is played on a thread that has its user's name.
        past = self.transcript.read(turn.user)
        history = [(HumanMessage(each.message), AIMessage(_raw(each.reply))) for each in past]
        whole = Block("recent", Keep.ALWAYS, history)
        kept = (each for each in blocks if purpose != "plan" or each.name != "summary")
        sent = [whole if each.name == "recent" else each for each in kept]
        return super().ask(purpose, sent, turn, tools)


def _raw(reply: Reply) -> str:
    rows: list[Sequence[object]] = []
    for table in reply.tables:
        rows += [table.columns, *table.rows]
    return "\n".join([reply.text, *(" | ".join(map(str, row)) for row in rows)])
