"""A form, such as a purchase order, and how it is set as a page to print and as a workbook."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from jinja2 import Template

from assistant.engine.core.reply import Language
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import CJK, Number, number


@dataclass(frozen=True)
class Form:
    """Already in the reader's language. A Decimal is shown with the places that it has."""

    title: str
    language: Language
    # Label to value, above the lines.
    details: Mapping[str, object]
    columns: Sequence[str]
    lines: Sequence[Sequence[object]]
    # One cell for each column.
    totals: Sequence[object]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures."""
        columns = zip(*self.lines, strict=True)
        return [any(isinstance(cell, Number) for cell in column) for column in columns]


def as_page(form: Form) -> bytes:
    """One HTML file with no script, which loads nothing else."""
    source = (shipped("data") / "common" / "form.html").read_text(encoding="utf-8")
    page: str = Template(source, autoescape=True).render(form=form, shown=_shown)
    return page.encode()


def as_workbook(form: Form) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Border, Font, Side

    book, numeric = Workbook(), form.numeric
    sheet = book.worksheets[0]
    details = [(label, None, value) for label, value in form.details.items()]
    table = [form.columns, *form.lines, form.totals]
    rows = [(form.title,), (), *details, (), *table, (), *((note,) for note in form.notes)]
    top = len(details) + 4
    for at, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            cell = sheet.cell(at, column + 1)
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value
            if isinstance(value, str):
                cell.data_type = "s"  # Never a formula.
            elif isinstance(value, Decimal):
                cell.number_format = f"#,##0.{'0' * len(str(value).partition('.')[2])}"
            ruled = top <= at < top + len(table)
            cell.alignment = Alignment("right" if ruled and numeric[column] else "left")
            if ruled:
                cell.border = Border(bottom=Side("thin"))
                cell.font = Font(name="Calibri", size=11, bold=at in (top, top + len(table) - 1))
    sheet["A1"].font = Font(name="Calibri", size=18, bold=True)
    for column, cells in enumerate(zip(*table, strict=True)):
        width = max(len(text) + len(CJK.findall(text)) for text in map(_shown, cells))
        sheet.column_dimensions[chr(ord("A") + column)].width = min(width, 60) + 3
    sheet.print_title_rows = f"{top}:{top}"
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.fitToPage, sheet.page_setup.fitToHeight = True, 0
    book.save(file := io.BytesIO())
    return file.getvalue()


FORMATS = {"html": as_page, "xlsx": as_workbook}


def _shown(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:,f}"
    return number(value) if isinstance(value, int | float) else str(value or "")
