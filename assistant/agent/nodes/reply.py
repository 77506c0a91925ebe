"""Puts the steps' results together as one reply."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.memory import end_turn, learn, move_focus
from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.engine.core.plan import CONFIRM, OWN_TOOL, SAY, Plan, Request
from assistant.engine.core.reply import Reply, Source, Status
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.memory.long_term import Memory
from assistant.engine.memory.tiers import ASIDES, Done, Proposal

# When steps differ, the first of these that any step has is the reply's status.
_STATUSES: tuple[Status, ...] = ("confirm", "clarify", "answered", "declined")


def reply(state: State, runtime: Runtime[Context], *, services: Services) -> State:
    turn, words = begin("reply", state, runtime, services), services.words(state["language"])
    plan = Plan.model_validate(state["current_plan"])
    steps = [
        (request, Result.model_validate(state["tool_results"][str(index)]))
        for index, request in enumerate(plan.steps)
    ]
    results = [result for _, result in steps]
    if question := plan.question:
        results = [Result(status="clarify", text=question.text, options=list(question.options))]
    texts = [result.text for result in results]
    options = [option for result in results for option in result.options]
    passages = [passage for result in results for passage in result.passages]
    if written := _written(steps, state, services, turn):
        results, texts, passages = [written], [written.text], written.passages

    if proposal := Proposal.among(steps):
        texts.append(words.say("action.ask"))
        options = [words.say("action.confirm"), words.say("action.cancel")]
    if _dropped_silently(state, plan, proposal):
        texts.append(words.say("action.dropped"))
    if fault := state["model_fault"]:
        why = words.say(f"model.{fault['cause']}", **fault)
        texts.append(words.sentences(why, words.say("model.standby")))

    cited = dict.fromkeys((passage.document, passage.section) for passage in passages)
    answer = Reply(
        status=min((result.status for result in results), key=_STATUSES.index),
        text="\n".join(texts),
        language=state["language"],
        tables=[table for _, result in steps for table in result.tables],
        sources=[Source(document=document, section=section) for document, section in cited],
        options=options,
    )
    learn(plan, runtime.store, services, turn)
    return {
        **end_turn(state, answer, steps, services, turn),
        **move_focus(state, plan, steps, services),
        "pending_action": proposal.stored() if proposal else None,
    }


def _written(steps: Sequence[Done], state: State, services: Services, turn: Turn) -> Result | None:
    """A chat model words documents and raw output. Figures alone need no second call."""
    raw = any(result.passages or request.tool == OWN_TOOL for request, result in steps)
    fixed = any(request.tool in ASIDES or result.status != "answered" for request, result in steps)
    if services.writer is None or state["model_fault"] or fixed or not raw:
        return None
    retrieved = [Passage.model_validate(each) for each in state["retrieved_docs"]]
    known = [Memory.model_validate(each) for each in state["memories"]]
    notes = services.memories.bearing(known, state["question"])
    words = services.words(state["language"])
    return services.writer.answer(
        state["question"], words, steps, retrieved, notes, services.checker, turn
    )


def _dropped_silently(state: State, plan: Plan, proposal: Proposal | None) -> bool:
    """Whether a change of subject has dropped a proposal, which the user must then be told."""
    pending = state.get("pending_action")
    if not pending or (proposal and proposal.request.tool == pending["request"]["tool"]):
        return False
    settled = (Request(tool=CONFIRM), Request(tool=SAY, text="dropped"))
    return not any(step in settled for step in plan.steps)
