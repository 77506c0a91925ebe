"""The hub: makes the plan, counts faults, and routes each step to SQL or to the documents."""

from typing import cast

from langgraph.runtime import Runtime
from langgraph.types import Send

from assistant.agent.context import Context, begin, spent
from assistant.agent.nodes.faults import fault_of, recover
from assistant.agent.services import Services
from assistant.agent.state import Fault, State
from assistant.agent.writes import REPEAT, plan_by_code
from assistant.engine.chat_model.lines import is_long_list
from assistant.engine.core.plan import DOCUMENTS, REMEMBER, SAY, Plan, Request
from assistant.engine.core.reply import Language
from assistant.engine.core.turn import Turn
from assistant.engine.domain.actions import Proposal
from assistant.engine.domain.validation import validate_plan
from assistant.engine.memory.long_term import Memory
from assistant.engine.memory.tiers import Focus, Summary, past_turns
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.planner import Conversation, Planner
from assistant.engine.planning.questions import completed


def search_or_query(state: State, runtime: Runtime[Context], *, services: Services) -> State:
    turn, update = begin("search_or_query", state, runtime, services), State()
    if state["faults"]:
        update = recover(list(state["faults"].values()), state, services.limits, turn)
    elif state["current_plan"] is None and not state["failure"]:
        try:
            update = _plan(services.planner, state, services, turn)
        except Exception as error:
            fault = fault_of(error, turn)
            update = recover([fault], state, services.limits, turn)
            if "failure" in update:
                update |= _stand_in(fault, state, services, turn)
    return update | spent(turn)


def route_steps(state: State) -> str | list[Send]:
    if state["failure"]:
        return "fallback"
    if state["current_plan"] is None:
        return "search_or_query"
    done = state["tool_results"]
    ready = [
        Send("search_knowledge" if step.tool == DOCUMENTS else "query_sql", {**state, "index": at})
        for at, step in enumerate(Plan.model_validate(state["current_plan"]).steps)
        if str(at) not in done and (step.after is None or str(step.after) in done)
    ]
    return ready or "reply"


def _plan(planner: Planner, state: State, services: Services, turn: Turn) -> State:
    plan: Plan | None
    conversation = _conversation(state, services)
    if services.standby and is_long_list(conversation):
        planner = services.standby  # A model would have to copy it out, and might slip.
    if turn.step:
        plan = completed(turn.step, services.naming(state["language"]))
        validate_plan(plan, services.domain)
    # Code decides whether a write is confirmed or approved. No planner can ask for that step.
    elif not (plan := plan_by_code(state, services, turn)):
        plan = turn.deadline.run(lambda: planner.plan(conversation, turn))
        validate_plan(plan, services.domain)
        if state.get("settled") and plan.steps == (Request(tool=SAY, text="nothing_pending"),):
            plan = REPEAT
    turn.log("plan", plan=plan.stored())
    # "Always answer in Chinese" holds from its own reply on.
    calls = (step for step in plan.steps if isinstance(step, Request))
    chosen = (call.text for call in calls if call.tool == REMEMBER and call.fields)
    language = cast(Language, next(chosen, "") or state["language"])
    return {"current_plan": plan.stored(), "language": language, "failure": None}


def _stand_in(fault: Fault, state: State, services: Services, turn: Turn) -> State:
    """The chat model has failed for good, so the embedded planner answers if it is sure."""
    if services.standby is None or turn.deadline.expired():
        return {}
    cause = fault.get("cause", "confused" if fault["fault"] == "invalid" else "down")
    noted: State = {"model_fault": {**fault, "cause": cause}}
    turn.log("standby", cause=cause)
    try:
        update = _plan(services.standby, {**state, "rejected_plans": []}, services, turn)
    except Exception as error:
        fault_of(error, turn)
        return noted
    steps = Plan.model_validate(update["current_plan"]).steps
    return noted | update if steps and Request(tool=SAY, text="unsure") not in steps else noted


def _conversation(state: State, services: Services) -> Conversation:
    pending = None if state.get("settled") else state.get("pending_action")
    return Conversation(
        message=state["question"],
        spans=tuple(map(Span.model_validate, state["spans"])),
        words=services.words(state["language"]),
        today=services.today(),
        catalogue=services.reader.catalogue,
        recent=past_turns(state["recent_messages"]),
        summary=Summary.of(state["summary_messages"]),
        focus=Focus.model_validate(state.get("focus", {})),
        goal=state.get("user_goal", ""),
        memories=tuple(map(Memory.model_validate, state["memories"])),
        draft=Proposal.model_validate(pending).request if pending else None,
        rejected=tuple(state["rejected_plans"]),
    )
