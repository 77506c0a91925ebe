"""The nodes that run one step of the plan. A fault becomes an outcome for the hub to judge."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import event

from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State, StepInput
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import CONFIRM, LOOKUP, QUERY, SAY, Json, Plan, Request
from assistant.engine.core.result import Result
from assistant.engine.core.turn import Turn
from assistant.engine.domain.actions import apply_proposal
from assistant.engine.domain.small_talk import run_say
from assistant.engine.domain.tools import ToolContext
from assistant.engine.domain.validation import validate
from assistant.engine.memory.tiers import Proposal
from assistant.engine.memory.tools import MEMORY_TOOLS
from assistant.engine.queries.lookup import run_lookup
from assistant.engine.queries.query import run_query

Run = Callable[[Request, ToolContext], Result]
_BUILT_IN: dict[str, Run] = {LOOKUP: run_lookup, SAY: run_say}


def query_sql(step: StepInput, services: Services, turn: Turn) -> State:
    state = step["state"]
    request = _request(step)
    try:
        if request.tool == CONFIRM:
            # Never abandoned in a thread, so that the reply always knows whether it was written.
            result = _confirm(state, services, turn)
        else:
            result = turn.deadline.run(lambda: _read(request, state, services, turn))
    except Refusal as refusal:
        result = Result(status="declined", text=str(refusal))
    except Exception as error:
        by_model = bool(services.standby) and not state["model_fault"] and request.tool != CONFIRM
        return {"tool_results": {str(step["index"]): fault_of(error, turn, replan=by_model)}}
    return {"tool_results": _outcome(step, result, services, turn)}


def search_knowledge(step: StepInput, services: Services, turn: Turn) -> State:
    words = services.words(step["state"]["language"])
    # A follow-up's text has the earlier question on a line above its own.
    earlier, _, question = _request(step).text.rpartition("\n")
    doubtful = Plan.model_validate(step["state"]["current_plan"]).doubtful
    try:
        answer = turn.deadline.run(
            lambda: services.knowledge.answer(question, turn.deadline, earlier, doubtful)
        )
    except Exception as error:
        return {"tool_results": {str(step["index"]): fault_of(error, turn)}}
    if answer.quoted:
        quotes = (words.say("documents.quote", **each.model_dump()) for each in answer.quoted)
        result = Result(text="\n".join(quotes), passages=answer.quoted)
    else:
        reason = "documents.silent" if services.knowledge.documents() else "documents.none"
        result = Result(status="declined", text=words.say(reason))
    retrieved = [passage.stored() for passage in answer.retrieved]
    turn.log("passages", passages=retrieved)
    return {"tool_results": _outcome(step, result, services, turn), "retrieved_docs": retrieved}


def _request(step: StepInput) -> Request:
    return Plan.model_validate(step["state"]["current_plan"]).steps[step["index"]]


def _read(request: Request, state: State, services: Services, turn: Turn) -> Result:
    """Every tool runs on a read-only connection here. A writing tool only previews."""

    def log_statement(_connection: Any, _cursor: Any, sql: str, values: Any, *_: Any) -> None:
        if sql != "BEGIN":
            turn.log("sql", sql=sql, values=str(values)[:300])

    with services.storage.data.read(turn.deadline) as connection:
        event.listen(connection, "before_cursor_execute", log_statement)
        context = services.tool_context(connection, state["language"], turn)
        if services.before_step:
            services.before_step(request, context)
        if request.tool in MEMORY_TOOLS:
            return MEMORY_TOOLS[request.tool](request, context, services.memories)
        if request.tool == QUERY:
            abridge = not _needs_every_row(state, services)
            return run_query(_narrowed(request, state, services), context, abridge)
        run = _BUILT_IN.get(request.tool) or services.domain.tool[request.tool].run
        return run(_narrowed(request, state, services), context)


def _needs_every_row(state: State, services: Services) -> bool:
    steps = Plan.model_validate(state["current_plan"]).steps
    return services.limits.baseline or any(step.after is not None for step in steps)


def _narrowed(request: Request, state: State, services: Services) -> Request:
    """Fill in the things that an earlier step found."""
    if request.after is None:
        return request
    earlier = services.results.get(state["tool_results"][str(request.after)]["result"])
    found = next(iter(earlier.keys.items()), None) if earlier else None
    if not found or not found[1]:
        raise Refusal(services.words(state["language"]).say("plan.nothing_found"))
    narrowed = request.but(include={**request.include, found[0]: tuple(found[1])}, after=None)
    validate(narrowed, services.domain)
    return narrowed


def _confirm(state: State, services: Services, turn: Turn) -> Result:
    words, pending = services.words(state["language"]), state.get("pending_action")
    proposal = Proposal.model_validate(pending) if pending else None
    if proposal is None or turn.proposal not in (None, proposal.id):
        raise Refusal(words.say("say.nothing_pending"))
    if time.time() - proposal.made > services.limits.proposal_seconds:
        raise Refusal(words.say("action.expired"))
    if not turn.may_confirm:
        raise Refusal(words.say("action.not_allowed"))
    result = apply_proposal(
        services.storage.data,
        proposal.id,
        services.domain.tool[proposal.request.tool],
        proposal.change,
        lambda connection: services.tool_context(connection, state["language"], turn),
        turn.deadline,
    )
    return result or Result(text=words.say("action.already_done"))


def _outcome(step: StepInput, result: Result, services: Services, turn: Turn) -> dict[str, Json]:
    key = services.results.put(result, needed_for=turn.deadline.remaining)
    outcome = {"status": result.status, "digest": result.digest(), "result": key}
    turn.log("result", step=step["index"], **outcome)
    return {str(step["index"]): outcome}
