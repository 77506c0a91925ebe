"""The graph: receive → search_or_query → reply, with the steps and the fallback between."""

from functools import partial

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from assistant.agent.context import Context
from assistant.agent.nodes.fallback import fallback
from assistant.agent.nodes.query_sql import query_sql
from assistant.agent.nodes.receive import receive, route_received
from assistant.agent.nodes.reply import reply
from assistant.agent.nodes.search_knowledge import search_knowledge
from assistant.agent.nodes.search_or_query import route_steps, search_or_query
from assistant.agent.services import Services
from assistant.agent.state import Input, Output, State
from assistant.engine.core.plan import MAX_STEPS

Graph = CompiledStateGraph[State, Context, Input, Output]


def build_graph(
    services: Services, checkpointer: Checkpointer = None, store: BaseStore | None = None
) -> Graph:
    """The checkpointer keeps each thread's memory, and the store keeps each user's."""
    graph = StateGraph(State, context_schema=Context, input_schema=Input, output_schema=Output)
    for node in (receive, search_or_query, query_sql, search_knowledge, reply, fallback):
        graph.add_node(node.__name__, partial(node, services=services), input_schema=State)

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
    compiled = graph.compile(checkpointer, store=store, name=services.domain.name)
    return compiled.with_config(recursion_limit=most_nodes)
