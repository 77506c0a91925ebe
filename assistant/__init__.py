"""Inventory Assistant's Python API. What `__all__` does not name is internal.

with assistant.open() as shop:
    print(shop.ask("What is running low?").text)
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assistant.api import Assistant, AssistantError, Reply, open

__all__ = ["Assistant", "AssistantError", "Reply", "open"]

# ONNX Runtime makes a device id and queues telemetry, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `assistant --help` does not load the whole stack."""
    if name not in __all__:
        raise AttributeError(f"module 'assistant' has no attribute {name!r}")
    return getattr(import_module("assistant.api"), name)
