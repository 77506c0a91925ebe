"""The chat tab, and the list of conversations beside it."""

import queue
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import gradio as gr

from assistant.agent.writes import settled
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Step
from assistant.engine.core.turn import Turn
from assistant.engine.queries.sentences import say_step
from assistant.engine.storage.transcript import Exchange
from ui import suggestions
from ui.briefs import Briefs
from ui.chips import Chip, Offer, chips
from ui.proposals import Lines
from ui.site import Site, Visit
from ui.widgets import QUIET, Updates, panel, sent, static

_TURNS_SHOWN = 30
_MOST_THREADS = 200
# A brief that takes longer says that it is on its way.
_BRIEF_SECONDS = 0.3


class Chat:
    def __init__(self, site: Site, sidebar: Any, briefs: Briefs) -> None:
        self._site, self._briefs = site, briefs
        # The turn that each user is waiting for, in each of their browser tabs.
        self._running: dict[tuple[str, str | None], Turn] = {}
        self.sidebar = sidebar
        # The browser holds this, so it survives a restart. `Visit.history` checks whose it is.
        self.thread = gr.Textbox(visible="hidden", elem_id="thread")
        # The proposal that this page shows. Another tab may have made a newer one.
        self.shown = gr.Textbox(visible="hidden")
        with gr.Column(elem_id="scroller"):
            self.log = panel("log")
            self.brief = panel("brief")
            self.progress = panel("progress")
        self.box = gr.Textbox(
            elem_id="box", show_label=False, container=False, max_lines=5, submit_btn=True
        )
        panels = [self.sidebar, self.log, self.progress]
        self.outputs = [*panels, self.thread, self.shown, self.box]

        self.box.submit(self.typed, [self.box, self.thread, self.shown], self.outputs, **QUIET)
        self.box.stop(self.stop, **QUIET)
        self.log.ask(self.clicked, self.thread, self.outputs, **QUIET)
        self.log.choose(self.chosen, self.thread, self.outputs, **QUIET)
        self.log.revise(self.revised, self.thread, self.outputs, **QUIET)
        self.log.earlier(self.show_all, self.thread, self.outputs, **QUIET)
        self.sidebar.pick(self.pick, None, self.outputs, trigger_mode="always_last", **QUIET)
        self.sidebar.erase(self.erase, self.thread, self.outputs, **QUIET)
        self.thread.change(None, self.thread, js=static("address.js"))

    def show(self, visit: Visit, thread: str) -> Iterator[Updates]:
        """A conversation, or the opening when there is none."""
        if turns := visit.history(thread):
            yield self._conversation(visit, turns)
            return
        opening = visit.render("opening", starters=suggestions.starters(visit))
        yield {self.log: opening, self.progress: "", **self._beside(visit, "")}

    def show_brief(self, thread: str, request: gr.Request) -> Iterator[str]:
        """An event and a panel of its own, so that nothing else waits for it."""
        visit = self._site.visit(request)
        services = visit.runner.services
        if visit.history(thread) or suggestions.BRIEF not in services.domain.tool:
            yield ""
            return
        brief = self._briefs.get(visit)
        if wait([brief], _BRIEF_SECONDS).not_done:
            yield visit.render("brief", brief=None, today=services.today())
        yield (
            visit.render("brief", brief=brief.result(), today=services.today())
            if brief.result()
            else ""
        )

    def pick(self, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        yield from self.show(self._site.visit(request), sent(event))

    def show_all(self, thread: str, request: gr.Request) -> Updates:
        visit = self._site.visit(request)
        turns = visit.history(thread)
        return self._conversation(visit, turns, most=len(turns))

    def erase(self, thread: str, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        visit = self._site.visit(request)
        if visit.history(sent(event)):
            visit.runner.erase(sent(event))
        yield from self.show(visit, thread)

    def typed(
        self, message: str, thread: str, shown: str, request: gr.Request
    ) -> Iterator[Updates]:
        visit = self._site.visit(request)
        if message and message.strip():
            yield from self._ask(visit, message, thread, shown or "", request, typed=True)
        else:
            yield {self.box: ""}

    def clicked(self, thread: str, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        visit = self._site.visit(request)
        yield from self._ask(visit, sent(event), thread, sent(event, "proposal"), request)

    def chosen(self, thread: str, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        """A chip or a button that stands for an exact step."""
        visit = self._site.visit(request)
        turns, offers = _if_latest(visit.history(thread), event), []
        if turns:
            naming = visit.runner.services.naming(turns[-1].reply.language)
            offers = suggestions.next_questions(visit, turns) + [
                Offer(say_step(edit.step, naming), edit.step)
                for chip in _chips(visit, turns[-1], editable=True)
                for edit in (chip.removal, *chip.changes)
                if edit and edit.step and edit.id == sent(event)
            ]
        offer = next((each for each in offers if each.step and each.id == sent(event)), None)
        yield from self._take(visit, offer, thread, request)

    def revised(self, thread: str, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        """Edited lines make a new proposal, which needs its own yes."""
        visit, offer = self._site.visit(request), None
        turns, typed = _if_latest(visit.history(thread), event), getattr(event, "lines", None)
        lines = _lines(visit, turns[-1]) if turns else None
        if lines and isinstance(typed, list) and len(typed) == len(lines.each):
            try:
                offer = lines.edited([None if each is None else str(each) for each in typed])
            except Refusal as refusal:
                gr.Info(str(refusal), title="")
                yield {self.progress: ""}
                return
        yield from self._take(visit, offer, thread, request)

    def _take(
        self, visit: Visit, offer: Offer | None, thread: str, request: gr.Request
    ) -> Iterator[Updates]:
        if offer is None:
            gr.Info(visit.say("chat.old"), title="")
            return self.show(visit, thread)
        return self._ask(visit, offer.label, thread, "", request, step=offer.step)

    def stop(self, request: gr.Request) -> None:
        name = self._site.visit(request).login.name
        if turn := self._running.get((name, request.session_hash)):
            turn.log("stopped")
            turn.deadline.stop()

    def _ask(
        self,
        visit: Visit,
        message: str,
        thread: str,
        proposal: str,
        request: gr.Request,
        *,
        typed: bool = False,
        step: Step | None = None,
    ) -> Iterator[Updates]:
        """`proposal` is the one that the page shows, and is empty when it shows none."""
        earlier = visit.history(thread)
        waiting = (earlier[-1].proposal or "") if earlier else ""
        services, turn = visit.runner.services, visit.new_turn()
        sends = message in services.domain.templates["action.send"].values()
        if proposal != waiting and (sends or services.reader.agrees(message) is not None):
            # A yes or no in a tab that was left behind must not settle a newer proposal.
            own = any(each.proposal == proposal for each in earlier)
            made = settled(proposal if own else None, visit.words.language, services, turn)
            gr.Info(made or visit.say("chat.stale"), title="")
            yield from self.show(visit, thread)
            return
        thread = thread if earlier else uuid.uuid4().hex
        nodes: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        turn.proposal, turn.step = proposal, step
        key = (visit.login.name, request.session_hash)
        if self._running.setdefault(key, turn) is not turn:
            yield {self.box: gr.update()}  # One at a time. What was typed stays in the box.
            return

        def finish(_future: object) -> None:
            del self._running[key]
            nodes.put(None)

        workers = ThreadPoolExecutor(1)
        running = workers.submit(visit.runner.run, message, thread, turn, nodes.put)
        running.add_done_callback(finish)
        workers.shutdown(wait=False)
        yield {
            self.progress: visit.render("progress", message=message, node="receive"),
            self.box: gr.update(submit_btn=False, stop_btn=True) | ({"value": ""} if typed else {}),
        }
        while node := nodes.get():
            if nodes.empty():
                yield {self.progress: visit.render("progress", message=message, node=node)}

        ready: dict[str, Any] = {"submit_btn": True, "stop_btn": False}
        if fault := running.exception():
            yield {self.progress: "", self.box: gr.update(value=message, **ready)}
            raise gr.Error(visit.words.say("fallback")) from fault
        exchange, turns = running.result(), visit.history(thread)
        if len(turns) <= len(earlier):
            # A message that was refused or never read is not saved, so it goes back in the box.
            turns.append(exchange.but(trace=tuple(turn.trace)))
            ready |= {} if step else {"value": message}
        yield {**self._conversation(visit, turns), self.box: gr.update(**ready)}

    def _conversation(
        self, visit: Visit, turns: Sequence[Exchange], most: int = _TURNS_SHOWN
    ) -> Updates:
        numbered = list(enumerate(turns))[-most:]
        log = visit.render(
            "conversation",
            turns=[
                (n, turn, _chips(visit, turn, editable=turn is turns[-1])) for n, turn in numbered
            ],
            lines=_lines(visit, turns[-1]) if turns else None,
            next=suggestions.next_questions(visit, turns) if turns else [],
        )
        thread = turns[0].thread if turns else ""
        shown = (turns[-1].proposal or "") if turns else ""
        return {self.log: log, self.progress: "", **self._beside(visit, thread, shown)}

    def _beside(self, visit: Visit, thread: str, shown: str = "") -> Updates:
        threads = visit.runner.transcript.threads(visit.login.name, _MOST_THREADS)
        signed_in = not self._site.access.is_open()
        listed = visit.render("sidebar", threads=threads, current=thread, signed_in=signed_in)
        return {self.sidebar: listed, self.thread: thread, self.shown: shown}


def _if_latest(turns: list[Exchange], event: gr.EventData) -> list[Exchange]:
    """No turns, if the button was in a tab that the conversation has left behind."""
    return turns if sent(event, "turn") == str(len(turns) - 1) else []


def _chips(visit: Visit, turn: Exchange, editable: bool) -> list[Chip]:
    services = visit.runner.services
    naming, today = services.naming(turn.reply.language), services.today()
    return [chip for step in turn.steps for chip in chips(step, naming, today, editable)]


def _lines(visit: Visit, turn: Exchange) -> Lines | None:
    return Lines.of(turn, visit.runner.services.naming(turn.reply.language))
