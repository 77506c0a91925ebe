"""Runs turns through the graph: one at a time for each thread, inside one deadline."""

import logging
from functools import partial

from langchain_core.runnables import RunnableConfig

from assistant.agent.graph import build_graph
from assistant.agent.nodes.receive import is_unprintable
from assistant.agent.services import Services
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded, PassingFault
from assistant.engine.core.plan import CONFIRM, Json
from assistant.engine.core.reply import Language, Reply
from assistant.engine.core.turn import DEFAULT_USER, Turn
from assistant.engine.core.wording import CJK
from assistant.engine.memory.background import Background
from assistant.engine.storage.faults import Unsaved
from assistant.engine.storage.threads import Threads
from assistant.engine.storage.transcript import Exchange, Transcript

logger = logging.getLogger(__name__)

_MOST_NAME_CHARS = 200
_MEMORY_FIELDS = ("recent_messages", "summary_messages", "user_goal", "focus", "error_count")


class Runner:
    """Owns the services, and closes them."""

    def __init__(self, services: Services, threads: Threads) -> None:
        self.services = services
        self.threads = threads
        self.memories = services.memories
        self.transcript = Transcript(services.storage.state)
        self.graph = build_graph(services, threads.checkpointer)
        self.background = Background()

    def new_turn(self, user: str = DEFAULT_USER) -> Turn:
        """Starts the clock. `turn.deadline.stop()` ends the turn from another thread."""
        return Turn(Deadline(self.services.limits.timeout), user)

    def run(self, message: str, thread: str, turn: Turn) -> Exchange:
        _check_name("thread", thread)
        _check_name("user", turn.user)
        # Enough is left for receive to see the fault, and nothing that a database would reject.
        message = message[: 2 * self.services.limits.max_message_chars]
        message = "".join("\x01" if is_unprintable(each) else each for each in message)
        try:
            with self.threads.locked(thread, turn.deadline):
                return self._run_locked(message, thread, turn)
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

    def _run_locked(self, message: str, thread: str, turn: Turn) -> Exchange:
        state = self._invoke(message, thread, turn)
        turn.log("memory", **{name: state.get(name) for name in _MEMORY_FIELDS})
        reply = Reply.model_validate({**state["reply"], "seconds": turn.seconds})
        steps = {each["step"]: each["result"] for each in turn.trace if each["event"] == "result"}
        ids = [] if reply.status == "fallback" else [steps[step] for step in sorted(steps)]
        results = list(filter(None, map(self.services.results.get, ids)))
        exchange = Exchange(
            thread=thread,
            user=turn.user,
            message=state["message"],
            reply=reply,
            passages=tuple(passage for result in results for passage in result.passages),
            charts=tuple(result.chart for result in results if result.chart),
            results=tuple(ids),
            proposal=state["pending_action"]["id"] if reply.status == "confirm" else None,
            trace=tuple(turn.trace),
        )
        try:
            self.threads.prune(thread)
            if exchange.message:
                self.transcript.add(exchange)
        except PassingFault as fault:
            # The turn is done and may have written, so its reply must still go out.
            logger.warning("The turn is missing from the transcript: %s", fault)
        folded = next((each for each in turn.trace if each["event"] == "folded"), None)
        if folded and self.services.writer and not state.get("model_fault"):
            later = self.new_turn(turn.user)
            work = partial(self._summarise, thread, folded, state["summary_messages"], later)
            self.background.start(work, later.deadline)
        return exchange

    def _invoke(self, message: str, thread: str, turn: Turn) -> Json:
        """A write is reported even if its turn cannot be saved, or it would be asked for again."""
        try:
            return self.graph.invoke(
                {"message": message}, _config(thread), context=turn, durability="exit"
            )
        except Unsaved as fault:
            plan = fault.state.get("current_plan")
            if not (plan and fault.state.get("reply") and plan.get("steps") == [{"tool": CONFIRM}]):
                raise
            logger.warning("The turn is missing from its thread: %s", fault)
            return fault.state

    def _summarise(self, thread: str, folded: Json, summary: Json, turn: Turn) -> None:
        """Put the model's prose in the place of code's, which serves until then."""
        writer, checker = self.services.writer, self.services.checker
        text = writer and writer.summary(folded["before"], folded["questions"], checker, turn)
        with self.threads.locked(thread, turn.deadline):
            # The thread may have been summarised again in the meantime, or erased.
            if self.state(thread).get("summary_messages") != summary:
                return
            if text:
                update = {"summary_messages": {**summary, "text": text}}
                self.graph.update_state(_config(thread), update, as_node="reply")
                self.threads.prune(thread)
            self.transcript.extend_trace(thread, turn.trace)


def _config(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}}


def _check_name(what: str, name: str) -> None:
    if not 0 < len(name) <= _MOST_NAME_CHARS or not name.isprintable():
        raise AssistantError(f"The {what} must be 1 to {_MOST_NAME_CHARS} printable characters.")
