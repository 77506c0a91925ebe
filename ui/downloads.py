"""Whole tables as CSV, and forms to print. Each is made when asked for, so no file lies about."""

import io
import re
import sys
from contextlib import suppress
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, Response

from assistant.engine.core import plan
from assistant.engine.core.errors import DeadlineExceeded, PassingFault, Refusal
from assistant.engine.core.forms import FORMATS
from assistant.engine.core.reply import Language, Table
from assistant.engine.importing.exporting import write_csv
from assistant.engine.queries.query import run_query
from assistant.engine.storage.transcript import Exchange
from ui import suggestions
from ui.site import Site, Visit

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def rows_on_offer(visit: Visit, exchange: Exchange) -> list[int]:
    """How many rows the download of each table would have."""
    held = _held(visit, exchange)
    return [table.total_rows if abridged else len(table.rows) for table, abridged in held]


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.get("/download")
    def download(
        request: Request, thread: str = "", turn: int = 0, view: str = "", table: int = 0
    ) -> Response:
        visit = site.visit(request)
        if view:
            result = suggestions.view(visit, view, limit=sys.maxsize)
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


def _held(visit: Visit, exchange: Exchange) -> list[tuple[Table, plan.Step | None]]:
    """The tables as the result cache has them while it does, and as the reply has them after."""
    results = filter(None, map(visit.runner.services.results.get, exchange.results))
    held = [(table, result.abridged) for result in results for table in result.tables]
    if [table.cut() for table, _ in held] == exchange.reply.tables:
        return held
    return [(table, None) for table in exchange.reply.tables]


def _whole(visit: Visit, exchange: Exchange, number: int) -> Table | None:
    """Of a long list the turn read only the start, so all of it is read now."""
    held = _held(visit, exchange)
    if not 0 <= number < len(held):
        return None
    table, abridged = held[number]
    if abridged is None:
        return table
    with (
        suppress(Refusal, DeadlineExceeded, PassingFault),
        suggestions.reading(visit, exchange.reply.language) as context,
    ):
        tables = context.deadline.run(lambda: run_query(abridged, context)).tables
        return tables[0] if tables else None
    return table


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
