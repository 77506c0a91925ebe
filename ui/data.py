"""The data tab: load files after a dry run, see what is loaded, and undo the latest import."""

import hashlib
import secrets
from collections.abc import Iterator
from pathlib import Path

import gradio as gr

from assistant.engine.core.errors import AssistantError, PassingFault
from assistant.engine.importing.history import PastImport, past_imports, undo_import
from assistant.engine.importing.undo import RestsOnIt
from ui import suggestions
from ui.choices import Answers, answered, import_options
from ui.holdings import holdings
from ui.import_wording import ImportWording
from ui.preview import Preview
from ui.site import Site, Visit
from ui.uploads import take
from ui.widgets import QUIET, Updates, panel, sent

Files = list[str] | None
_IMPORTS_LISTED, _FILES_NAMED = 10, 3


class Data:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.intro = panel("intro")
        with gr.Column(visible=False, elem_id="loader") as self.loader:
            self.files = gr.File(file_count="multiple", elem_id="files")
            self.report = panel("report", "choices.js")
        self.holdings = panel("holdings")
        self.answers = gr.State({})
        self.outputs = [self.intro, self.loader, self.files, self.report, self.holdings]
        self.outputs.append(self.answers)

        form, shown = [self.files, self.answers], [self.report, self.answers]
        # Not `change`, which also fires when a load empties the list, and would wipe its report.
        changes = [self.files.upload, self.files.delete, self.files.clear]
        gr.on(changes, self.preview, self.files, shown, trigger_mode="always_last", **QUIET)
        self.report.choose(self.choose, form, shown, **QUIET)
        self.loaded = self.report.confirm(self.load, form, self.outputs, **QUIET)
        self.report.discard(self.discard, self.files, self.outputs, **QUIET)
        self.holdings.erase(self.remove_document, None, self.outputs, **QUIET)
        self.holdings.decide(self.undo, form, self.outputs, **QUIET)

    def labels(self, visit: Visit) -> Updates:
        return {
            self.intro: visit.render("data_intro"),
            self.loader: gr.update(visible=visit.login.manages),
            self.files: gr.update(label=visit.say("choose.files")),
        }

    def show(self, request: gr.Request, said: str = "") -> Updates:
        visit = self._site.visit(request)
        services = visit.runner.services
        held = visit.render(
            "holdings",
            said=said,
            imports=[(_files(visit, each), each) for each in self._imports()],
            tables=[(visit.table_name(each.table), each) for each in holdings(services)],
            documents=services.knowledge.documents(),
            ledger=suggestions.view(visit, suggestions.LEDGER),
            today=services.today(),
        )
        return {self.intro: visit.render("data_intro"), self.holdings: held}

    def preview(self, files: Files, request: gr.Request) -> Iterator[Updates]:
        """Other files start with nothing picked."""
        visit = self._site.visit(request, manager=True)
        if files:
            yield {self.report: visit.render("progress", message="", node="files")}
        yield {self.report: self._take(visit, files, {})[1], self.answers: {}}

    def choose(
        self, files: Files, answers: Answers, event: gr.EventData, request: gr.Request
    ) -> Updates:
        visit = self._site.visit(request, manager=True)
        answers = answered(answers, sent(event, "sheet"), sent(event, "key"), sent(event))
        return {self.report: self._take(visit, files, answers)[1], self.answers: answers}

    def load(
        self, files: Files, answers: Answers, event: gr.EventData, request: gr.Request
    ) -> Iterator[Updates]:
        visit = self._site.visit(request, manager=True)
        yield {self.report: visit.render("progress", message="", node="files")}
        # If the files or choices have changed since the dry run, there must be another first.
        stale = sent(event) != _digest(files, answers)
        done, report = self._take(visit, files, answers, dry_run=stale)
        cleared = self.discard(files, request) if done else {}
        yield {**cleared, **self.show(request), self.report: report}

    def discard(self, files: Files, request: gr.Request) -> Updates:
        self._site.visit(request, manager=True)
        for path in map(Path, files or ()):
            if path.resolve().is_relative_to(Path(self.files.GRADIO_CACHE).resolve()):
                path.unlink(missing_ok=True)
        return {self.files: None, self.report: "", self.answers: {}}

    def undo(
        self, files: Files, answers: Answers, event: gr.EventData, request: gr.Request
    ) -> Updates:
        """An import is named by its time, because the next one takes an undone one's number."""
        visit, imports = self._site.visit(request, manager=True), self._site.domain.imports
        latest, said = next(iter(self._imports()), None), visit.say("imports.stale")
        if imports and latest and latest.at.isoformat() == sent(event):
            try:
                undo_import(self._site.own, imports, latest.number)
                said = visit.say("imports.undone", files=_files(visit, latest))
            except RestsOnIt:
                said = visit.say("imports.needed")
            except (AssistantError, PassingFault) as error:
                said = str(error)
        return {**self.show(request, said), self.report: self._take(visit, files, answers)[1]}

    def remove_document(self, event: gr.EventData, request: gr.Request) -> Updates:
        services = self._site.visit(request, manager=True).runner.services
        present = [each.name for each in services.knowledge.documents()]
        if not services.storage.demo and sent(event) in present:
            services.knowledge.remove(sent(event))
        return self.show(request)

    def _imports(self) -> list[PastImport]:
        site = self._site
        return past_imports(site.own, _IMPORTS_LISTED) if site.domain.imports else []

    def _take(
        self, visit: Visit, files: Files, answers: Answers, *, dry_run: bool = True
    ) -> tuple[bool, str]:
        """Whether the files were loaded, and the report."""
        if not files:
            return False, ""
        site, paths = self._site, [Path(name) for name in files]
        replacing = [(name, own["replace"]) for name, own in answers.items() if "replace" in own]
        upload = take(site, visit, paths, import_options(answers, dry_run), replacing)
        done = not dry_run and not upload.problem
        preview = Preview(site, ImportWording(visit, site.domain.imports), upload, paths, answers)
        digest, version = _digest(files, answers), secrets.token_hex(4)
        return done, visit.render("upload", it=preview, done=done, digest=digest, version=version)


def _digest(files: Files, answers: Answers) -> str:
    return hashlib.sha256(ascii([files, answers]).encode()).hexdigest()


def _files(visit: Visit, past: PastImport) -> str:
    named, more = visit.words.join(past.files[:_FILES_NAMED]), len(past.files) - _FILES_NAMED
    return visit.say("imports.more", files=named, n=more) if more > 0 else named
