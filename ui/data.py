"""The data tab: load files after a dry run, and see what is loaded and what has changed."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.options import Choices, ImportOptions
from ui import suggestions
from ui.holdings import holdings
from ui.site import Site, Visit
from ui.uploads import Upload, take
from ui.widgets import QUIET, Updates, panel, sent

_DATE_ORDERS = {"day": "31/12/26", "month": "12/31/26", "year": "26/12/31"}
_DECIMAL_MARKS = {".": "1,234.5", ",": "1.234,5"}


class Data:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.intro = panel("intro")
        with gr.Column(visible=False, elem_id="loader") as self.loader:
            self.files = gr.File(file_count="multiple", elem_id="files")
            self.report = panel("report")
            with gr.Accordion(open=False, elem_id="choices") as self.choices:
                with gr.Row():
                    self.table, self.dates, self.decimals = (
                        gr.Dropdown(
                            value="", allow_custom_value=False, choices=[""], filterable=False
                        )
                        for _ in range(3)
                    )
                with gr.Row():
                    self.columns, self.values = gr.Textbox(lines=2), gr.Textbox(lines=2)
                self.skip = gr.Checkbox()
        self.holdings = panel("holdings")
        picks: list[gr.Dropdown | gr.Checkbox] = [self.table, self.dates, self.decimals, self.skip]
        self._form = {self.files, self.columns, self.values, *picks}
        self.outputs = [self.intro, self.loader, self.report, self.choices, self.holdings]
        self.outputs += self._form

        changes = [self.files.change, self.columns.blur, self.values.blur]
        changes += [each.input for each in picks]
        gr.on(changes, self.preview, self._form, self.report, trigger_mode="always_last", **QUIET)
        self.loaded = self.report.confirm(self.load, self._form, self.outputs, **QUIET)
        self.report.discard(self.discard, self.files, self.outputs, **QUIET)
        self.holdings.erase(self.remove_document, None, self.outputs, **QUIET)

    def labels(self, visit: Visit) -> Updates:
        imports = visit.runner.services.domain.imports
        tables = {name: visit.table_name(name) for name in (imports.target if imports else ())}

        def label(name: str, **more: Any) -> Any:
            return gr.update(label=visit.say(f"choose.{name}"), **more)

        def among(name: str, options: dict[str, str]) -> Any:
            pairs = [(visit.say("choose.automatic"), ""), *((v, k) for k, v in options.items())]
            return label(name, choices=pairs, value="")

        return {
            self.intro: visit.render("data_intro"),
            self.loader: gr.update(visible=visit.login.manages),
            self.files: label("files"),
            self.choices: label("title"),
            self.table: among("table", tables),
            self.dates: among("dates", _DATE_ORDERS),
            self.decimals: among("decimals", _DECIMAL_MARKS),
            self.columns: label("columns", placeholder=visit.say("choose.columns_hint")),
            self.values: label("values", placeholder=visit.say("choose.values_hint")),
            self.skip: label("skip"),
        }

    def show(self, request: gr.Request) -> Updates:
        visit = self._site.visit(request)
        services = visit.runner.services
        held = visit.render(
            "holdings",
            tables=[(visit.table_name(each.table), each) for each in holdings(services)],
            documents=services.knowledge.documents(),
            ledger=suggestions.view(visit, suggestions.LEDGER),
            today=services.today(),
        )
        return {self.intro: visit.render("data_intro"), self.holdings: held}

    def preview(self, form: Updates, request: gr.Request) -> Iterator[Any]:
        visit = self._site.visit(request, manager=True)
        if not form[self.files]:
            yield gr.skip()
            return
        yield visit.render("progress", message="", node="files")
        yield self._take(visit, form, dry_run=True)[1]

    def load(self, form: Updates, event: gr.EventData, request: gr.Request) -> Iterator[Updates]:
        visit = self._site.visit(request, manager=True)
        yield {self.report: visit.render("progress", message="", node="files")}
        # If the files or choices have changed since the dry run, there must be another first.
        done, report = self._take(visit, form, dry_run=sent(event) != _digest(form))
        cleared = self.discard(form[self.files], request) if done else {}
        yield {**cleared, **self.show(request), self.report: report}

    def discard(self, files: list[str] | None, request: gr.Request) -> Updates:
        self._site.visit(request, manager=True)
        for path in map(Path, files or ()):
            if path.resolve().is_relative_to(Path(self.files.GRADIO_CACHE).resolve()):
                path.unlink(missing_ok=True)
        texts = (self.table, self.dates, self.decimals, self.columns, self.values, self.report)
        return {self.files: None, self.skip: False, **dict.fromkeys(texts, "")}

    def remove_document(self, event: gr.EventData, request: gr.Request) -> Updates:
        services = self._site.visit(request, manager=True).runner.services
        present = [each.name for each in services.knowledge.documents()]
        if not services.storage.demo and sent(event) in present:
            services.knowledge.remove(sent(event))
        return self.show(request)

    def _take(self, visit: Visit, form: Updates, *, dry_run: bool) -> tuple[bool, str]:
        """Whether the files were loaded, and the report."""
        paths = [Path(name) for name in form[self.files] or ()]
        try:
            upload = take(self._site, visit, paths, self._options(visit, form, dry_run))
        except AssistantError as error:
            upload = Upload(problem=str(error))
        done = not dry_run and not upload.problem
        return done, visit.render("upload", upload=upload, done=done, digest=_digest(form))

    def _options(self, visit: Visit, form: Updates, dry_run: bool) -> ImportOptions:
        columns, values = (_pairs(visit, form[each]) for each in (self.columns, self.values))
        table, dates, decimals = (form[x] or None for x in (self.table, self.dates, self.decimals))
        choices = Choices(table, columns, dates, decimals)
        return ImportOptions(choices, values, skip_bad_rows=form[self.skip], dry_run=dry_run)


def _digest(form: Updates) -> str:
    return hashlib.sha256(repr([value or "" for value in form.values()]).encode()).hexdigest()


def _pairs(visit: Visit, text: str | None) -> dict[str, str]:
    lines = [line for line in (text or "").splitlines() if line.strip()]
    if bad := next((line for line in lines if "=" not in line), None):
        raise AssistantError(visit.say("choose.needs_equals", line=bad))
    return {a.strip(): b.strip() for a, _, b in (line.rpartition("=") for line in lines)}
