"""Puts the steps' results together as one reply."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.memory import end_turn, learn, move_focus
from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.agent.writes import after_reply, left_behind, must_send
from assistant.engine.core.plan import OWN_TOOL, Plan
from assistant.engine.core.reply import Reply, Source, Status
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.domain.actions import Proposal
from assistant.engine.memory.long_term import Memory
from assistant.engine.memory.tiers import ASIDES, Done

# When steps differ, the first of these that any step has is the reply's status.
_STATUSES: tuple[Status, ...] = ("confirm", "clarify", "answered", "declined")


def reply(state: State, runtime: Runtime[Context], *, services: Services) -> State:
    turn, words = begin("reply", state, runtime, services), services.words(state["language"])
    plan = Plan.model_validate(state["current_plan"])
    steps = [
        (request, Result.model_validate(state["tool_results"][str(index)]))
        for index, request in enumerate(plan.steps)
    ]
    besides = [(step, Result(text=result.beside)) for step, result in steps if result.beside][:1]
    results = [result for _, result in (*steps, *besides)]
    if question := plan.question:
        results = [Result(status="clarify", text=question.text, options=list(question.options))]
    texts = [result.text for result in results]
    options = [option for result in results for option in result.options]
    passages = [passage for result in results for passage in result.passages]
    if written := _written([*steps, *besides], state, services, turn):
        results, texts, passages = [written], [written.text], written.passages

    if proposal := Proposal.among(steps):
        ask, yes = ("ask_manager", "send") if must_send(turn) else ("ask", "confirm")
        texts.append(words.say(f"action.{ask}"))
        options = [words.say(f"action.{yes}"), words.say("action.cancel")]
    if left := left_behind(state, plan, proposal, words):
        texts.append(left)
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
        **after_reply(state, steps, proposal),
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
