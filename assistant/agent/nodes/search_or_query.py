"""The hub: makes the plan, counts faults, and routes each step to SQL or to the documents."""

from typing import cast

from langgraph.types import Send

from assistant.agent.nodes.faults import fault_of, recover
from assistant.agent.services import Services
from assistant.agent.state import State, StepInput
from assistant.engine.core.plan import CONFIRM, DOCUMENTS, REMEMBER, SAY, Json, Plan, Request
from assistant.engine.core.reply import Language
from assistant.engine.core.turn import Turn
from assistant.engine.domain.validation import validate_plan
from assistant.engine.memory.long_term import Memory, standing
from assistant.engine.memory.tiers import Focus, Message, Proposal, Summary
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.planner import Conversation, Planner


def search_or_query(state: State, services: Services, turn: Turn) -> State:
    if state["failure"]:
        return {}
    if faults := [outcome for outcome in state["tool_results"].values() if "fault" in outcome]:
        return recover(faults, state, services.limits, turn)
    if state["current_plan"] is not None:
        return {}
    try:
        return _adopt(_plan(state, services, turn, services.planner), state, turn)
    except Exception as error:
        fault = fault_of(error, turn)
    update = recover([fault], state, services.limits, turn)
    return update | _stand_in(fault, state, services, turn) if "failure" in update else update


def route_steps(state: State) -> str | list[Send]:
    if state["failure"]:
        return "fallback"
    if state["current_plan"] is None:
        return "search_or_query"
    done = state["tool_results"]
    ready = [
        Send(
            "search_knowledge" if step.tool == DOCUMENTS else "query_sql",
            StepInput(index=index, state=state),
        )
        for index, step in enumerate(Plan.model_validate(state["current_plan"]).steps)
        if str(index) not in done and (step.after is None or str(step.after) in done)
    ]
    return ready or "reply"


def conversation_of(state: State, services: Services) -> Conversation:
    pending = state.get("pending_action")
    return Conversation(
        message=state["message"],
        spans=tuple(map(Span.model_validate, state["spans"])),
        words=services.words(state["language"]),
        today=services.today(),
        catalogue=services.reader.catalogue,
        recent=tuple(map(Message.model_validate, state.get("recent_messages", []))),
        summary=Summary.model_validate(state.get("summary_messages", {})),
        focus=Focus.model_validate(state.get("focus", {})),
        goal=state.get("user_goal", ""),
        unit=standing([Memory.model_validate(each) for each in state["memories"]], "unit"),
        draft=Proposal.model_validate(pending).request if pending else None,
        rejected=tuple(state["rejected_plans"]),
    )


def _plan(state: State, services: Services, turn: Turn, planner: Planner) -> Plan:
    conversation = conversation_of(state, services)
    # Code decides whether a write is confirmed. No planner can ask for this step.
    if conversation.draft or turn.proposal:
        agrees = services.reader.agrees(conversation.message)
        if agrees is not None:
            step = Request(tool=CONFIRM) if agrees else Request(tool=SAY, text="dropped")
            return Plan(steps=(step,))
    plan = turn.deadline.run(lambda: planner.plan(conversation, turn))
    validate_plan(plan, services.domain)
    return plan


def _adopt(plan: Plan, state: State, turn: Turn) -> State:
    turn.log("plan", plan=plan.stored())
    # "Always answer in Chinese" holds from its own reply on.
    chosen = (step.text for step in plan.steps if step.tool == REMEMBER and step.fields)
    language = cast(Language, next(chosen, "") or state["language"])
    return {"current_plan": plan.stored(), "language": language, "failure": None}


def _stand_in(fault: Json, state: State, services: Services, turn: Turn) -> State:
    """The chat model has failed for good, so the embedded planner answers if it is sure."""
    if services.standby is None or turn.deadline.expired():
        return {}
    cause = fault.get("cause", "confused" if fault["fault"] == "invalid" else "down")
    noted: State = {"model_fault": {"cause": cause, "variable": fault.get("variable", "")}}
    turn.log("standby", cause=cause)
    try:
        plan = _plan({**state, "rejected_plans": []}, services, turn, services.standby)
    except Exception as error:
        fault_of(error, turn)
        return noted
    sure = plan.steps and Request(tool=SAY, text="unsure") not in plan.steps
    return noted | _adopt(plan, state, turn) if sure else noted
