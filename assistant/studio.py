"""The entry that langgraph.json names, for `langgraph dev` and LangGraph's server."""

from assistant.agent.graph import build_graph
from assistant.bootstrap import open_runner
from assistant.settings import load_settings

# The server imports this module once, and brings a checkpointer of its own.
graph = build_graph(open_runner(load_settings({})).services)
# It would build each turn's context from the request's JSON. With no schema, the graph does.
graph.context_schema = None
