"""The demos tab: plays the domain's scripts that need no fault, on a scratch store."""

from collections.abc import Iterator
from functools import partial

import gradio as gr

from assistant.engine.domain.domain import Domain
from assistant.engine.evaluation.checks import Played
from assistant.engine.evaluation.scripts import Script, load_demos
from assistant.player import open_player
from ui.site import Site
from ui.widgets import QUIET, panel, sent


def playable(domain: Domain) -> dict[str, Script]:
    scripts = load_demos(domain) if domain.demo_data else []
    return {script.name: script for script in scripts if not script.needs_fault}


class Demos:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.list = panel("scripts")
        self.stage = panel("stage")
        # Each play builds a store of its own, so they take turns.
        self.list.play(self.play, None, self.stage, concurrency_limit=1, **QUIET)

    def show(self, request: gr.Request) -> str:
        visit = self._site.visit(request)
        return visit.render("demos", scripts=playable(visit.runner.services.domain).values())

    def play(self, event: gr.EventData, request: gr.Request) -> Iterator[str]:
        visit = self._site.visit(request)
        services = visit.runner.services
        script = playable(services.domain).get(sent(event))
        if script is None:
            yield ""
            return
        played: list[Played] = []
        stage = partial(visit.render, "played", played=played)
        yield stage()
        with open_player(self._site.host.settings, services.domain) as player:
            played += player.play(script.in_language(visit.words.language))
        yield stage()
