"""Runs one step against the documents, through the retriever."""

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State, Step
from assistant.agent.tools import search_documents
from assistant.engine.core.plan import Plan, Request


def search_knowledge(state: Step, runtime: Runtime[Context], *, services: Services) -> State:
    turn, index = begin("search_knowledge", state, runtime, services), state["index"]
    plan, language = Plan.model_validate(state["current_plan"]), state["language"]
    request = plan.steps[index]
    assert isinstance(request, Request)
    try:
        result, passages = turn.deadline.run(
            lambda: search_documents(request, language, turn, services, plan.doubtful)
        )
    except Exception as error:
        return {"faults": {str(index): fault_of(error, turn)}, "seconds": turn.seconds}
    if plan.otherwise and not result.passages:
        words = services.words(language)
        result = result.but(text=words.say(f"say.{plan.otherwise}", topics=words.say("topics")))
    retrieved = [passage.stored() for passage in passages]
    turn.log("passages", passages=retrieved)
    turn.log("result", step=index, status=result.status, digest=result.digest())
    return {
        "tool_results": {str(index): result.stored()},
        "retrieved_docs": retrieved,
        "seconds": turn.seconds,
    }
