"""The entry that langgraph.json names, for `langgraph dev` and LangGraph's server."""

from dataclasses import replace

from assistant.agent.graph import build_graph
from assistant.bootstrap import open_runner
from assistant.settings import load_settings

# The server brings a checkpointer and a store of its own. It is shared, so a caller who names no
# user is nobody: they have no memories, and cannot confirm a change.
graph = build_graph(replace(open_runner(load_settings({})).services, default_user=""))
