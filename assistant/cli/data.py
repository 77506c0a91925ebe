"""`assistant import` and `assistant export`."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Connection

from assistant import bootstrap
from assistant.cli import DEMO_NOTE
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, Refusal
from assistant.engine.core.forms import FORMATS, Form, as_page
from assistant.engine.core.reply import Language
from assistant.engine.core.turn import DEFAULT_USER
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.importing import importer
from assistant.engine.importing.exporting import Rows, table_rows, write_csv, write_xlsx
from assistant.engine.importing.history import undo_import
from assistant.engine.importing.options import Choices, ImportOptions
from assistant.settings import Settings

_PROGRESS_SECONDS = 3
_REPORT_SECONDS = 3600


def _pairs(_ctx: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {a.strip(): b.strip() for a, _, b in (text.rpartition("=") for text in texts)}


def _pair_option(flag: str, name: str, metavar: str, help: str) -> Callable[[Any], Any]:
    return click.option(flag, name, metavar=metavar, help=help, multiple=True, callback=_pairs)


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would be done, and write nothing.")
@click.option("--undo", is_flag=True, help="Take back the latest import.")
@click.option("--complete", is_flag=True, help="Zero or close stored rows that the files lack.")
@click.option("--add", is_flag=True, help="Add up sales files where they overlap.")
@click.option("--skip-bad-rows", is_flag=True, help="Load the other rows.")
@click.option("--as", "table", metavar="TABLE", help="The table that the files hold.")
@_pair_option("--map", "columns", "HEADER=FIELD", "What a column holds. HEADER= leaves it out.")
@_pair_option("--set", "values", "FIELD=VALUE", "A value for all rows, or @file or @sheet.")
@click.option("--day-first", "date_order", flag_value="day", help="03/04/26 is 3 April.")
@click.option("--month-first", "date_order", flag_value="month", help="03/04/26 is March 4.")
@click.option("--year-first", "date_order", flag_value="year", help="26/04/03 is in 2026.")
@click.option("--decimal-point", "decimal_mark", flag_value=".", help="1,234 is over a thousand.")
@click.option("--decimal-comma", "decimal_mark", flag_value=",", help="1.234 is over a thousand.")
@click.option("--sheet", "sheets", metavar="NAME", multiple=True, help="Read only this sheet.")
@click.option("--encoding", metavar="NAME", help="The encoding of text files.")
@click.option("--forget", is_flag=True, help="Drop earlier choices for these files' headers.")
@click.pass_obj
def import_files(settings: Settings, /, paths: tuple[Path, ...], undo: bool, **flags: Any) -> None:
    """Load CSV, TSV, XLSX and XLS files, or folders or zips of them: all of it, or nothing."""
    if undo == bool(paths):
        raise click.UsageError("Give the files to import, or else --undo.")
    domain = bootstrap.load_domain(settings)
    if domain.imports is None:
        raise AssistantError(f"The {domain.name} domain has no tables to import into.")
    choices = Choices(**{name: flags.pop(name) for name in vars(Choices())})
    with closing(bootstrap.open_own_storage(settings, domain)) as storage:
        if undo:
            undone = undo_import(storage, domain.imports, dry_run=flags["dry_run"])
            click.echo(f"{'Would undo' if flags['dry_run'] else 'Undid'} {undone}.")
            return
        summary = importer.import_files(
            storage,
            domain.imports,
            paths,
            ImportOptions(choices, **flags),
            today=settings.current_date(),
            progress=_progress(),
        )
    click.echo(summary)


def _progress() -> importer.Progress:
    shown = time.monotonic()

    def show(name: str, rows: int) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _PROGRESS_SECONDS:
            shown = time.monotonic()
            click.echo(f"{name}: {rows:,} rows read", err=True)

    return show


@click.command()
@click.argument("what")
@click.argument("number", required=False)
@click.option("--days", type=click.IntRange(1, 366), default=14, help="For a report. Default 14.")
@click.option("--language", type=click.Choice(["en", "zh"]), default="en", help="For an order.")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this .csv or .xlsx file, or an order to .html or .xlsx.",
)
@click.pass_obj
def export(
    settings: Settings,
    what: str,
    number: str | None,
    days: int,
    language: Language,
    output: Path | None,
) -> None:
    """Write a table or a report as CSV, or `order NUMBER` as a page to print."""
    domain = bootstrap.load_domain(settings)
    tables = domain.imports.target if domain.imports else {}
    reports = {report.name: report for report in domain.reports}
    if what not in (known := [*tables, *reports, *domain.forms]):
        raise AssistantError(f"Cannot export {what}. Choose {', '.join(known)}.")
    if (what in domain.forms) != bool(number):
        raise click.UsageError(f"{what} takes no number." if number else f"Give the {what} number.")
    with (
        closing(bootstrap.open_current_storage(settings, domain)) as storage,
        storage.data.read() as connection,
    ):
        if storage.demo:
            click.echo(DEMO_NOTE, err=True)
        context = partial(_context, connection, domain, settings)
        try:
            if number:
                _export_form(domain.forms[what](number, context(language)), output)
            elif what in tables:
                _export_rows(what, *table_rows(connection, tables[what]), output)
            else:
                report = reports[what]
                _export_rows(what, report.columns, report.rows(context("en"), days), output)
        except Refusal as refusal:
            raise AssistantError(str(refusal)) from refusal


def _context(
    connection: Connection, domain: Domain, settings: Settings, language: Language
) -> ToolContext:
    return ToolContext(
        connection=connection,
        domain=domain,
        catalogue=read_catalogue(connection, domain.dimensions),
        words=Wording(domain.templates, language),
        today=settings.current_date(),
        user=DEFAULT_USER,
        deadline=Deadline(_REPORT_SECONDS),
    )


def _export_form(form: Form, output: Path | None) -> None:
    if output is None:
        click.echo(as_page(form))
    elif render := FORMATS.get(output.suffix.lower().lstrip(".")):
        _save(output, lambda to: to.write_bytes(render(form)))
    else:
        raise click.UsageError("Name an .html or .xlsx file. A browser prints the first as a PDF.")


def _export_rows(title: str, columns: Sequence[str], rows: Rows, output: Path | None) -> None:
    def as_csv(to: Path) -> None:
        with to.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, columns, rows)

    if output is None:
        write_csv(sys.stdout, columns, rows, bom=not sys.stdout.isatty())
    elif output.suffix.lower() == ".xlsx":
        _save(output, lambda to: write_xlsx(to, title, columns, rows))
    else:
        _save(output, as_csv)


def _save(path: Path, write: Callable[[Path], object]) -> None:
    """A file that is already there is replaced only by a whole export."""
    try:
        if path.exists() and not path.is_file():
            write(path)  # A pipe or a device.
            return
        target = path.resolve()
        # Beside the target, because only a rename on one disk cannot stop halfway.
        with tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent) as folder:
            write(draft := Path(folder) / target.name)
            with draft.open("rb+") as whole:
                os.fsync(whole.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise AssistantError(f"Cannot write {path}: {error.strerror}.") from error
