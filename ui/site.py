"""What every handler starts from: who is asking, in which language, and of which store."""

from dataclasses import dataclass, replace

import gradio as gr
from starlette.requests import HTTPConnection

from assistant.agent.runner import Runner
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording, capitalised
from assistant.engine.domain.domain import Domain
from assistant.engine.storage.home import Storage
from assistant.engine.storage.logins import Login
from assistant.engine.storage.transcript import Exchange
from assistant.hosting import Host
from ui.access import Access
from ui.rendering import render


def for_page(domain: Domain) -> Domain:
    """With the templates `on_page.*`, which point to a button where the others name a command."""
    own = {
        name.removeprefix("on_page."): forms
        for name, forms in domain.templates.items()
        if name.startswith("on_page.")
    }
    return replace(domain, rewording={**domain.rewording, **own})


@dataclass(frozen=True)
class Visit:
    login: Login
    words: Wording
    runner: Runner

    def history(self, thread: str | None) -> list[Exchange]:
        """The turns of a thread. Another user's thread looks like one that does not exist."""
        turns = self.runner.transcript.read(thread) if thread and thread.isprintable() else []
        return turns if all(turn.user == self.login.name for turn in turns) else []

    def new_turn(self) -> Turn:
        turn = self.runner.new_turn(self.login.name)
        turn.may_confirm = self.login.manages
        return turn

    def say(self, name: str, /, **values: object) -> str:
        return self.words.say(f"page.{name}", **values)

    def table_name(self, table: str) -> str:
        return capitalised(self.words.label(f"table.{table}").removeprefix("table."))

    def render(self, template: str, /, **values: object) -> str:
        demo = self.runner.services.storage.demo
        return render(template, self.words, visit=self, login=self.login, demo=demo, **values)


@dataclass(frozen=True)
class Site:
    host: Host
    domain: Domain
    # Where uploads go, even while the demo is answering.
    own: Storage
    access: Access

    def visit(self, request: gr.Request | HTTPConnection, *, manager: bool = False) -> Visit:
        """Every handler calls this first: a hidden button stops nobody from sending its event."""
        connection = request.request if isinstance(request, gr.Request) else request
        assert connection is not None
        login, words = self.access.login(connection), self.words(connection)
        if login is None or (manager and not login.manages):
            reason = "page.data.managers_only" if login else "page.sign_in.again"
            raise gr.Error(words.say(reason), print_exception=False)
        return Visit(login, words, self.host.runner())

    def words(self, request: HTTPConnection) -> Wording:
        """In the language that was chosen on the page, or else the browser's first."""
        wanted = request.cookies.get("language") or request.headers.get("accept-language", "")
        return Wording(self.domain.templates, "zh" if wanted.startswith("zh") else "en")
