"""Runs one step against the documents, through the retriever."""

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State, Step
from assistant.agent.tools import search_documents
from assistant.engine.core.plan import Plan, Request
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.mentions.spans import Span, counted_thing
from assistant.engine.mentions.tokens import as_typed


def search_knowledge(state: Step, runtime: Runtime[Context], *, services: Services) -> State:
    turn, index = begin("search_knowledge", state, runtime, services), state["index"]
    plan, language = Plan.model_validate(state["current_plan"]), state["language"]
    request = plan.steps[index]
    assert isinstance(request, Request)
    try:
        result, passages = turn.deadline.run(
            lambda: _search(request, plan.doubtful, state, services, turn)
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


def _search(
    request: Request, doubtful: bool, state: State, services: Services, turn: Turn
) -> tuple[Result, list[Passage]]:
    """Rules speak of money, and staff of "200 sodas". So a quotation gets what those are worth."""
    language, domain = state["language"], services.domain
    found = search_documents(request, language, turn, services, doubtful)
    spans, main = [Span.model_validate(each) for each in state["spans"]], domain.dimensions[0].name
    if not (domain.worth and (counted := counted_thing(spans, main))):
        return found
    amount, thing = counted
    # A general rule names no goods or places, so the question may find it better without them.
    tokens, text = services.reader.tokens(state["question"]), request.text
    goods = as_typed(tokens[min(amount.start, thing.start) : max(amount.end, thing.end)])
    for name in (goods, *(each.text for each in spans if each.kind == "thing")):
        text = text.replace(name, "")
    general = request.but(text=text)
    if general != request:
        other = search_documents(general, language, turn, services, doubtful)
        found = max(found, other, key=lambda each: [one.score for one in each[0].passages])
    result, passages = found
    if result.passages:
        unit = amount.unit if amount.unit in services.reader.scanner.lexicon.own_units else None
        valued = request.but(include={main: thing.keys}, quantity=amount.value, unit=unit)
        with services.reading(language, turn) as context:
            result = result.but(beside=domain.worth(valued, context))
    return result, passages
