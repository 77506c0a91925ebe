"""The LangGraph application. Start at graph.py."""
