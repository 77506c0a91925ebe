"""Runs turns through the graph: one at a time for each thread, inside one deadline."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig

from assistant.agent.context import RunnerContext, check_name
from assistant.agent.graph import build_graph
from assistant.agent.nodes.receive import is_unprintable
from assistant.agent.services import Services
from assistant.agent.state import overwriting
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, PassingFault
from assistant.engine.core.plan import CONFIRM, Json
from assistant.engine.core.reply import Language, Reply
from assistant.engine.core.turn import DEFAULT_USER, Turn
from assistant.engine.core.wording import CJK
from assistant.engine.memory.background import Background
from assistant.engine.memory.tiers import Summary, shown
from assistant.engine.storage.faults import Unsaved
from assistant.engine.storage.threads import Threads
from assistant.engine.storage.transcript import Exchange, Transcript

logger = logging.getLogger(__name__)

# It is told the name of each node as that node starts.
Progress = Callable[[str], object] | None


class Runner:
    """Owns the services, and closes them."""

    def __init__(self, services: Services, threads: Threads) -> None:
        self.services = services
        self.threads = threads
        self.memories = services.memories
        self.transcript = Transcript(services.storage.state)
        self.graph = build_graph(services, threads.checkpointer, threads.store)
        self.background = Background()

    def new_turn(self, user: str = DEFAULT_USER) -> Turn:
        """Starts the clock. `turn.deadline.stop()` ends the turn from another thread."""
        return Turn(Deadline(self.services.limits.timeout), user)

    def run(self, message: str, thread: str, turn: Turn, progress: Progress = None) -> Exchange:
        check_name("thread", thread)
        check_name("user", turn.user)
        # Enough is left for receive to see the fault, and nothing that a database would reject.
        message = message[: 2 * self.services.limits.max_message_chars]
        message = "".join("\x01" if is_unprintable(each) else each for each in message)
        try:
            with self.threads.locked(thread, turn.deadline):
                return self._record(self._invoke(message, thread, turn, progress), thread, turn)
        except (DeadlineExceeded, PassingFault) as fault:
            if isinstance(fault, PassingFault):
                logger.warning("%s", fault)
            language: Language = "zh" if CJK.search(message) else "en"
            text = self.services.words(language).say("fallback")
            reply = Reply(status="fallback", text=text, language=language, seconds=turn.seconds)
            return Exchange(thread=thread, user=turn.user, message=message, reply=reply)

    def state(self, thread: str) -> Json:
        return dict(self.graph.get_state(_config(thread)).values)

    def erase(self, thread: str) -> None:
        with self.threads.locked(thread, Deadline(self.services.limits.timeout)):
            self.threads.checkpointer.delete_thread(thread)
            self.transcript.erase(thread)

    def close(self) -> None:
        self.background.close()
        self.services.knowledge.close()
        self.threads.close()
        self.services.storage.close()

    def _invoke(self, message: str, thread: str, turn: Turn, progress: Progress) -> Json:
        """The turn's last state. Only that one is saved."""
        chunks: Any = self.graph.stream(
            {"message": message},
            _config(thread),
            context=RunnerContext(turn=turn),
            # The custom stream moves the nodes to a worker thread, where Ctrl-C cannot reach them.
            stream_mode=["custom", "values"] if progress else ["values"],
            durability="exit",
        )
        state: Json = {}
        try:
            for mode, chunk in chunks:
                if mode == "values":
                    state = chunk
                elif progress and isinstance(chunk, dict) and "node" in chunk:
                    progress(chunk["node"])
        except Unsaved as fault:
            # A write is reported even if its turn cannot be saved, or it would be asked for again.
            state = fault.state
            steps = (state.get("current_plan") or {}).get("steps")
            if not (state.get("reply") and steps and steps[0].get("tool") == CONFIRM):
                raise
            logger.warning("The turn is missing from its thread: %s", fault)
        return state

    def _record(self, state: Json, thread: str, turn: Turn) -> Exchange:
        turn.log("memory", **shown(state))
        reply = Reply.model_validate({**state["reply"], "seconds": turn.seconds})
        attached = dict(state["attachments"])
        folded, before = attached.pop("folded", []), attached.pop("folded_into", "")
        planned = reply.status != "fallback" and state["current_plan"]
        asked = planned and state["focus"].get("question")
        exchange = Exchange(
            thread=thread,
            user=turn.user,
            message=state["question"],
            reply=reply,
            proposal=state["pending_action"]["id"] if reply.status == "confirm" else None,
            steps=planned.get("steps", ()) if planned else (),
            readings=asked.get("readings", ()) if asked else (),
            trace=tuple(turn.trace),
            **attached,
        )
        try:
            self.threads.prune(thread)
            if exchange.message:
                self.transcript.add(exchange)
        except PassingFault as fault:
            # The turn is done and may have written, so its reply must still go out.
            logger.warning("The turn is missing from the transcript: %s", fault)
        if folded and self.services.writer and not state["model_fault"]:
            later, summary = self.new_turn(turn.user), Summary.of(state["summary_messages"])
            work = partial(self._summarise, thread, before, folded, summary, later)
            self.background.start(work, later.deadline)
        return exchange

    def _summarise(
        self, thread: str, before: str, questions: list[str], summary: Summary, turn: Turn
    ) -> None:
        """After the reply, a chat model's prose takes the place of the summary that code wrote."""
        writer = self.services.writer
        text = writer and writer.summary(before, questions, self.services.checker, turn)
        with self.threads.locked(thread, turn.deadline):
            # The thread may have been summarised again in the meantime, or erased.
            if Summary.of(self.state(thread).get("summary_messages", [])) != summary:
                return
            if text:
                update = overwriting(summary_messages=summary.but(text=text).messages())
                self.graph.update_state(_config(thread), update, as_node="reply")
                self.threads.prune(thread)
            self.transcript.extend_trace(thread, turn.trace)


def _config(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}}
