"""The graph's nodes and routers. Each takes the state, the services and the turn."""
