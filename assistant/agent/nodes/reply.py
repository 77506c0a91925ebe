"""The last nodes: put the reply together, and update the thread's memory."""

import logging
import time
import uuid
from collections.abc import Sequence
from functools import partial

from assistant.agent.nodes.receive import empty_scratch
from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.engine.chat_model.writer import with_rows
from assistant.engine.core.plan import CONFIRM, DOCUMENTS, SAY, Plan, Request
from assistant.engine.core.reply import MAX_TABLE_ROWS, Reply, Source, Status
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.long_term import MOST_CHARS
from assistant.engine.memory.tiers import Focus, Message, Proposal, Summary, fold
from assistant.engine.memory.tools import MEMORY_TOOLS

logger = logging.getLogger(__name__)

# These leave the subject of the conversation as it was.
_ASIDES = (SAY, *MEMORY_TOOLS)
# When steps differ, the first of these that any step has is the reply's status.
_STATUSES: tuple[Status, ...] = ("confirm", "clarify", "answered", "declined")
Step = tuple[Request, Result]


def reply(state: State, services: Services, turn: Turn) -> State:
    plan = Plan.model_validate(state["current_plan"])
    words = services.words(state["language"])
    steps = [
        (request, result)
        for index, request in enumerate(plan.steps)
        if (result := services.results.get(state["tool_results"][str(index)]["result"]))
    ]
    results = [result for _, result in steps]
    if question := plan.question:
        results = [Result(status="clarify", text=question.text, options=list(question.options))]
    texts = [result.text for result in results]
    options = [option for result in results for option in result.options]
    passages = [passage for result in results for passage in result.passages]
    if written := _written(steps, state, services, turn):
        texts, passages = [written[0]], written[1]

    proposal = _proposal(steps)
    if proposal:
        texts.append(words.say("action.ask"))
        options = [words.say("action.confirm"), words.say("action.cancel")]
    if _dropped_silently(state, plan, proposal):
        texts.append(words.say("action.dropped"))
    if state["model_fault"]:
        texts.append(words.sentences(_model_fault(state, services), words.say("model.standby")))

    cited = dict.fromkeys((passage.document, passage.section) for passage in passages)
    answer = Reply(
        status=min((result.status for result in results), key=_STATUSES.index),
        text="\n".join(texts),
        language=state["language"],
        tables=[table.cut() for result in results for table in result.tables],
        sources=[Source(document=document, section=section) for document, section in cited],
        options=options,
    )
    _learn(plan, services, turn)
    focus = _focus(state, plan, steps)
    return {
        **_remember(state, answer, [request for request, _ in steps], services, turn),
        "focus": focus.stored(),
        "user_goal": _describe(focus.request, state, services) if focus.request else "",
        "pending_action": proposal.stored() if proposal else None,
    }


def fallback(state: State, services: Services, turn: Turn) -> State:
    turn.log("fallback", reason=state["failure"], error_count=state["error_count"])
    text = services.words(state["language"]).say("fallback")
    # A fault in the settings will not pass by waiting, so it is named.
    if (fault := state["model_fault"]) and fault["cause"] not in ("down", "confused"):
        text = f"{text}\n{_model_fault(state, services)}"
    answer = Reply(status="fallback", text=text, language=state["language"])
    return {**_remember(state, answer, [], services, turn), "pending_action": None}


def _written(
    steps: Sequence[Step], state: State, services: Services, turn: Turn
) -> tuple[str, list[Passage]] | None:
    """A chat model words documents and combined results. One plain result needs no call."""
    results = [result for _, result in steps]
    plain = len(results) < 2 and not any(result.passages for result in results)
    fixed = any(request.tool in _ASIDES or result.status != "answered" for request, result in steps)
    if services.writer is None or state["model_fault"] or plain or fixed:
        return None
    retrieved = [Passage.model_validate(each) for each in state["retrieved_docs"]]
    return services.writer.answer(
        state["message"], state["language"], results, retrieved, services.checker, turn
    )


def _model_fault(state: State, services: Services) -> str:
    fault = state["model_fault"] or {}
    return services.words(state["language"]).say(f"model.{fault['cause']}", **fault)


def _proposal(steps: Sequence[Step]) -> Proposal | None:
    for request, result in steps:
        if result.change is not None:
            key = uuid.uuid4().hex
            return Proposal(id=key, request=request, change=result.change, made=time.time())
    return None


def _dropped_silently(state: State, plan: Plan, proposal: Proposal | None) -> bool:
    """Whether a change of subject has dropped a proposal, which the user must then be told."""
    pending = state.get("pending_action")
    if not pending or (proposal and proposal.request.tool == pending["request"]["tool"]):
        return False
    settled = (Request(tool=CONFIRM), Request(tool=SAY, text="dropped"))
    return not any(step in settled for step in plan.steps)


def _focus(state: State, plan: Plan, steps: Sequence[Step]) -> Focus:
    """Small talk and questions back leave the subject as it was."""
    before = Focus.model_validate(state.get("focus", {})).but(question=plan.question)
    subjects = [step for step in steps if step[0].tool not in _ASIDES]
    if not subjects:
        return before.but(missed=before.missed or plan.missed)
    request, result = max(reversed(subjects), key=lambda step: step[0].tool != DOCUMENTS)
    if request.tool == DOCUMENTS and result.status == "declined" and before.request:
        # The documents are also tried in doubt, so this may have been a follow-up about the data.
        return before.but(missed=before.request.tool != DOCUMENTS)
    keys = {name: found[:MAX_TABLE_ROWS] for name, found in result.keys.items()}
    if request.tool == CONFIRM:
        return Focus(request=before.request, keys=keys)
    record = request.include.get(request.record or "")
    if record and before.request and before.request.include.get(request.record or "") == record:
        keys = before.keys | keys  # One more field of the same record.
    return Focus(request=request.but(after=None), keys=keys, suggestion=result.suggestion)


def _learn(plan: Plan, services: Services, turn: Turn) -> None:
    """Keep what the user has explained in passing. The reply must go out even if that fails."""
    try:
        for lesson in plan.learned:
            if len(lesson.text) <= MOST_CHARS:
                turn.log("learned", memory=services.memories.add(turn.user, lesson)[0].stored())
    except Exception as error:
        logger.warning("A memory was not saved: %s", error)


def _remember(
    state: State, answer: Reply, requests: Sequence[Request], services: Services, turn: Turn
) -> State:
    recent = [Message.model_validate(each) for each in state.get("recent_messages", [])]
    last = recent[-1].sequence if recent else 0
    stood_for = tuple(request for request in requests if request.tool not in (*_ASIDES, CONFIRM))
    text = with_rows(answer.text, answer.tables) if services.limits.baseline else answer.text
    recent += [
        Message(sequence=last + 1, role="user", text=state["message"], requests=stood_for),
        Message(sequence=last + 2, role="assistant", text=text),
    ]
    before = Summary.model_validate(state.get("summary_messages", {}))
    describe = partial(_describe, state=state, services=services)
    kept, summary = fold(recent, before, services.limits.memory, describe)
    if folded := recent[: len(recent) - len(kept)]:
        questions = [message.text for message in folded if message.role == "user"]
        turn.log("folded", before=before.text, questions=questions)
    answer = answer.model_copy(update={"usage": turn.usage, "seconds": turn.seconds})
    return {
        **empty_scratch(),
        "recent_messages": [message.stored() for message in kept],
        "summary_messages": summary.stored(),
        "reply": answer.model_dump(),
    }


def _describe(request: Request, state: State, services: Services) -> str:
    naming = Naming(services.domain, services.reader.catalogue, services.words(state["language"]))
    return naming.summarise(request)
