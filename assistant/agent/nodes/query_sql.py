"""Runs one step against the database: a tool that reads, or a write that has been confirmed."""

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State, Step
from assistant.agent.tools import narrowed, run_tool
from assistant.agent.writes import command_in, run_command
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import CONFIRM, Plan
from assistant.engine.core.result import Result


def query_sql(state: Step, runtime: Runtime[Context], *, services: Services) -> State:
    turn, index = begin("query_sql", state, runtime, services), state["index"]
    steps = Plan.model_validate(state["current_plan"]).steps
    # A later step that is narrowed to this one's rows needs them all.
    request, every_row = steps[index], any(step.after == index for step in steps)
    try:
        if command := command_in(request):
            # A write is never left running in a thread, so the reply knows whether it happened.
            result = run_command(command, state, services, turn)
        else:
            language = state["language"]
            if request.after is not None:
                earlier = Result.model_validate(state["tool_results"][str(request.after)])
                request = narrowed(request, earlier, language, services)
            result = turn.deadline.run(
                lambda: run_tool(request, language, turn, services, runtime.store, every_row)
            )
    except Refusal as refusal:
        result = Result(status="declined", text=str(refusal))
    except Exception as error:
        by_model = bool(services.standby) and not state["model_fault"] and request.tool != CONFIRM
        fault = fault_of(error, turn, replan=by_model)
        return {"faults": {str(index): fault}, "seconds": turn.seconds}
    turn.log("result", step=index, status=result.status, digest=result.digest())
    kept = result.cut(all_keys=every_row)
    return {"tool_results": {str(index): kept.stored()}, "seconds": turn.seconds}
