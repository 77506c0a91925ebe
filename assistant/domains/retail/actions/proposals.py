"""Makes a writing tool's two halves from one drafting function, so that they cannot disagree."""

from typing import Any

from assistant.kit import Refusal, Request, Result, Tool, ToolContext

from .describe import describe
from .entries import AMEND, Draft, post
from .lines import Drafter, draft_lines
from .open_lines import Choice


def writing_tool(name: str, description: str, drafter: Drafter, **declared: Any) -> Tool:
    def preview(request: Request, context: ToolContext) -> Result:
        try:
            draft = draft_lines(drafter, request, context)
        except Choice as choice:
            return choice.question
        change = {"request": request.stored(), "agreed": _terms(draft, request)}
        return describe(draft, "preview", request, context).but(status="confirm", change=change)

    def apply(change: dict[str, Any], context: ToolContext) -> Result:
        # Drafting again repeats every check, now under the write lock.
        request = Request.model_validate(change["request"])
        draft = draft_lines(drafter, request, context)
        if _terms(draft, request) != change["agreed"]:
            raise Refusal(context.say("action.refused.stale"))
        result = describe(draft, "done", request, context)
        post(draft.entries, request.text.strip(), context)
        return result

    return Tool(name, description, preview, apply=apply, **declared)


def _terms(draft: Draft, request: Request) -> list[dict[str, Any]]:
    """What the user says yes to. A new order's number and dates may still move."""
    terms = []
    for entry in draft.entries:
        line, fields = entry.detail.new_line, {"line", "supplier"}
        if entry.detail.old_line and line and not entry.reverses:
            # An order that was found by its contents must still be the one that was shown.
            fields |= {"number"} if line.order_type.name not in request.include else set()
            fields |= {"due"} if entry.kind == AMEND else set()
        shown = line.model_dump(mode="json", include=fields) if line else {}
        shown |= entry.detail.setting.stored() if entry.detail.setting else {}
        terms.append(entry.model_dump(exclude={"detail"}) | shown)
    return terms
