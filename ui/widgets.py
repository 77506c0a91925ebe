"""The one custom component: rendered HTML whose buttons raise Gradio events."""

from pathlib import Path
from typing import Any

import gradio as gr

STATIC = Path(__file__).parent / "static"

# What a handler returns: new values for some of its outputs.
Updates = dict[Any, Any]
# Handlers show their own progress, and are no API.
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}


def static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def panel(name: str, script: str = "") -> Any:
    """A click on `<button data-event="pick" data-value="x">` in it raises its `pick` event."""
    scripts = static("panel.js") + (static(script) if script else "")
    return gr.HTML("", elem_id=name, js_on_load=scripts, apply_default_css=False)


def sent(event: gr.EventData, name: str = "value") -> str:
    """A `data-` attribute of the button that was clicked. The browser can send anything."""
    return str(getattr(event, name, ""))
