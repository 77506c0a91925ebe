"""Makes a writing tool's two halves from one drafting function, so that they cannot disagree."""

from collections.abc import Callable
from typing import Any

from assistant.kit import Refusal, Request, Result, Tool, ToolContext

from .describe import describe
from .entries import Draft, post

Drafter = Callable[[Request, ToolContext], Draft]


def writing_tool(name: str, description: str, drafter: Drafter, **declared: Any) -> Tool:
    def preview(request: Request, context: ToolContext) -> Result:
        draft = drafter(request, context)
        change = {"request": request.stored(), "agreed": _terms(draft)}
        return describe(draft, "preview", request, context).but(status="confirm", change=change)

    def apply(change: dict[str, Any], context: ToolContext) -> Result:
        # Drafting again repeats every check, now under the write lock.
        request = Request.model_validate(change["request"])
        draft = drafter(request, context)
        if _terms(draft) != change["agreed"]:
            raise Refusal(context.say("action.refused.stale"))
        result = describe(draft, "done", request, context)
        post(draft.entries, request.text.strip(), context)
        return result

    return Tool(name, description, preview, apply=apply, **declared)


def _terms(draft: Draft) -> list[dict[str, Any]]:
    """What the user says yes to. A new order's number and dates may still move."""
    return [
        entry.model_dump(exclude={"detail"})
        | (line.model_dump(include={"line", "supplier"}) if (line := entry.detail.new_line) else {})
        | (entry.detail.setting.stored() if entry.detail.setting else {})
        for entry in draft.entries
    ]
