"""Whole tables as CSV, and forms to print. Each is made when asked for, so no file lies about."""

import io
import re
import sys
from contextlib import suppress
from functools import partial
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, Response

from assistant.agent.tools import narrowed, run_tool
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan, PassingFault, Refusal
from assistant.engine.core.forms import FORMATS
from assistant.engine.core.plan import LOOKUP, QUERY
from assistant.engine.core.reply import Language, Table
from assistant.engine.core.result import Result
from assistant.engine.importing.exporting import write_csv
from assistant.engine.storage.transcript import Exchange
from ui import suggestions
from ui.briefs import Briefs
from ui.site import Site, Visit

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def routes(site: Site, briefs: Briefs) -> APIRouter:
    router = APIRouter()

    @router.get("/download")
    def download(
        request: Request, thread: str = "", turn: int = 0, view: str = "", table: int = 0
    ) -> Response:
        visit = site.visit(request)
        if view:
            result = (
                briefs.get(visit).result()
                if view == suggestions.BRIEF
                else suggestions.view(visit, view, limit=sys.maxsize)
            )
            tables = result.tables if result else []
            found = tables[table] if 0 <= table < len(tables) else None
        else:
            turns = visit.history(thread)
            found = _whole(visit, turns[turn], table) if 0 <= turn < len(turns) else None
        if found is None:
            return PlainTextResponse(visit.say("table.gone"), 404)
        return _as_file(visit, found)

    @router.get("/form")
    def printable(
        request: Request,
        form: str,
        key: str,
        language: Language,
        format: Literal["html", "xlsx"] = "html",
    ) -> Response:
        visit = site.visit(request)
        make = visit.runner.services.domain.forms.get(form)
        if make is None or not key.isprintable():
            return PlainTextResponse("Not found.", 404)
        try:
            with suggestions.reading(visit, language) as context:
                made = make(key, context)
        except Refusal as refusal:
            return PlainTextResponse(str(refusal), 404)
        except (DeadlineExceeded, PassingFault):
            return PlainTextResponse(visit.words.say("fallback"), 503)
        if format == "html":
            return HTMLResponse(FORMATS[format](made))
        headers = _saved_as(f"{_file_name(key)}.xlsx")
        return Response(FORMATS[format](made), media_type=_WORKBOOK, headers=headers)

    return router


def _whole(visit: Visit, exchange: Exchange, number: int) -> Table | None:
    """A reply keeps only the start of a long table, so its steps are run again for all of it."""
    if not 0 <= number < len(exchange.reply.tables):
        return None
    shown, services, language = (
        exchange.reply.tables[number],
        visit.runner.services,
        exchange.reply.language,
    )
    if len(shown.rows) == shown.total_rows:
        return shown
    turn, results = visit.new_turn(), list[Result]()
    with suppress(Refusal, InvalidPlan, DeadlineExceeded, PassingFault):
        for step in exchange.steps:
            if step.after is not None:
                step = narrowed(step, results[step.after], language, services)
            reads = step.tool in (QUERY, LOOKUP, *services.domain.tool)
            run = partial(run_tool, step, language, turn, services, every_row=True)
            results.append(turn.deadline.run(run) if reads else Result(text=""))
    table = next((t for result in results for t in result.tables if t.title == shown.title), shown)
    if (table.cut().rows, table.total_rows) == (shown.rows, shown.total_rows):
        return table
    # Newer figures must never pass for those of the answer.
    later = visit.say("table.later", date=services.today())
    return table.model_copy(update={"title": f"{table.title} {later}"})


def _as_file(visit: Visit, table: Table) -> Response:
    name = _file_name(table.title)
    if len(table.rows) < table.total_rows:
        # A part must never pass for the whole.
        name += f" ({visit.say('table.count', shown=len(table.rows), total=table.total_rows)})"
    text = io.StringIO()
    write_csv(text, table.columns, table.rows)
    return Response(text.getvalue(), media_type="text/csv", headers=_saved_as(f"{name}.csv"))


def _file_name(title: str) -> str:
    return re.sub(r"[^\w-]+", " ", title).strip()[:80] or "table"


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
