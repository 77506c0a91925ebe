"""The graph: receive → search_or_query → reply, with the steps and the fallback between."""

import time
from collections.abc import Callable
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from assistant.agent.nodes.receive import receive, route_received
from assistant.agent.nodes.reply import fallback, reply
from assistant.agent.nodes.search_or_query import route_steps, search_or_query
from assistant.agent.nodes.steps import query_sql, search_knowledge
from assistant.agent.services import Services
from assistant.agent.state import Input, State
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import MAX_STEPS
from assistant.engine.core.turn import Turn

Graph = CompiledStateGraph[State, Turn, Input, State]


def build_graph(services: Services, checkpointer: BaseCheckpointSaver[Any] | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Turn, input_schema=Input, output_schema=State)
    for node in (receive, search_or_query, query_sql, search_knowledge, reply, fallback):
        graph.add_node(node.__name__, _bound(node, services), input_schema=State)

    graph.add_edge(START, "receive")
    graph.add_conditional_edges("receive", route_received, ["search_or_query", END])
    graph.add_conditional_edges(
        "search_or_query",
        route_steps,
        ["query_sql", "search_knowledge", "search_or_query", "reply", "fallback"],
    )
    graph.add_edge("query_sql", "search_or_query")
    graph.add_edge("search_knowledge", "search_or_query")
    graph.add_edge("reply", END)
    graph.add_edge("fallback", END)

    # Every error may cost a whole plan again, and each step takes two nodes.
    most_nodes = 4 + 2 * MAX_STEPS * (services.limits.max_errors + 1)
    return graph.compile(checkpointer).with_config(recursion_limit=most_nodes)


def _bound(node: Callable[[Any, Services, Turn], State], services: Services) -> Any:
    """Give a node its services and its turn, and note its run in the trace."""

    def run(state: Any, runtime: Runtime[Turn]) -> State:
        turn = runtime.context
        if not isinstance(turn, Turn):
            # Until `receive` has run, the state holds the start of the turn before.
            started = time.time() if node is receive else state.get("state", state)["started"]
            turn = Turn(Deadline(services.limits.timeout - (time.time() - started)))
        if turn.on_node:
            turn.on_node(node.__name__)
        turn.log("node", name=node.__name__)
        return node(state, services, turn)

    return run
