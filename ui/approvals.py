"""The approvals tab: managers decide what waits, and staff see what became of theirs."""

from typing import Any

import gradio as gr

from assistant.engine.core.errors import DeadlineExceeded, PassingFault, Refusal
from assistant.engine.core.result import Result
from assistant.engine.domain.approvals import DECISIONS, WAITING, Approvals
from assistant.engine.storage.writes import Touched
from ui.site import Site, Visit
from ui.widgets import QUIET, Updates, panel, sent

_COUNT_SECONDS = 30


class ApprovalsTab:
    def __init__(self, site: Site, tab: gr.Tab) -> None:
        self._site, self._tab = site, tab
        self.list = panel("approvals")
        self.list.decide(self.decide, None, [tab, self.list], **QUIET)
        tab.select(self.show, None, [tab, self.list], **QUIET)
        gr.Timer(_COUNT_SECONDS).tick(self.label, None, tab, **QUIET)

    def label(self, request: gr.Request) -> Any:
        visit = self._site.visit(request)
        try:
            count = _approvals(visit).waiting() if visit.runner.services.writes else 0
        except (DeadlineExceeded, PassingFault):
            count = 0  # The list itself reports the fault.
        return gr.update(label=visit.say("tab.approvals") + (f" ({count})" if count else ""))

    def show(self, request: gr.Request, said: str = "", keys: Touched | None = None) -> Updates:
        visit = self._site.visit(request)
        forms = visit.runner.services.domain.forms
        visit.runner.services.reader.names.refresh()
        approvals = _approvals(visit)
        listed = approvals.listed()
        page = visit.render(
            "approvals",
            said=said,
            forms=[(name, key) for name in forms for key in (keys or {}).get(name, ())],
            total=approvals.waiting(),
            waiting=[each for each in listed if each.state == WAITING],
            decided=[each for each in listed if each.state != WAITING],
        )
        return {self._tab: self.label(request), self.list: page}

    def decide(self, event: gr.EventData, request: gr.Request) -> Updates:
        visit, number, decision = self._site.visit(request), sent(event), sent(event, "decision")
        if decision not in DECISIONS or not number.isdecimal() or len(number) > 9:
            return self.show(request)
        reason = "".join(filter(str.isprintable, sent(event, "reason"))).strip()
        try:
            result = _approvals(visit).decide(int(number), decision, reason)
        except Refusal as refusal:
            result = Result(text=str(refusal))
        except (DeadlineExceeded, PassingFault):
            result = Result(text=visit.words.say("fallback"))
        return self.show(request, result.text, result.keys)


def _approvals(visit: Visit) -> Approvals:
    return visit.runner.services.approvals(visit.words.language, visit.new_turn())
