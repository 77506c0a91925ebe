"""Tables, charts, wording and suggestions. No browser is needed."""

import re
import uuid
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from assistant.engine.core.reply import Reply, Source, Table
from assistant.engine.core.result import Chart, Passage
from assistant.engine.importing.options import ImportOptions
from assistant.engine.storage.logins import Login
from assistant.engine.storage.transcript import Exchange
from ui import suggestions
from ui.charts import draw
from ui.site import Visit
from ui.tables import set_table
from ui.uploads import take

MARKUP = '"><img src=x><script>alert(1)</script>'


def visit_to(served, language="en"):
    return Visit(Login("local", "manager"), served.runner.services.words(language), served.runner)


def chart(kind, *values):
    return Chart(kind=kind, title="", x=list("abcde")[: len(values)], series={"s": list(values)})


def test_a_column_has_one_number_of_decimals_and_a_gap_is_not_a_zero():
    rows = [["007", 1200.5, 0.125], ["8", None, -3]]
    cells = set_table(Table(title="", columns=["a", "b", "c"], rows=rows, total_rows=2)).rows
    assert cells == [
        [("007", ""), ("1,200.50", "figure"), ("0.125", "figure")],
        [("8", ""), ("–", "figure"), ("-3.000", "figure")],
    ]


def test_bars_start_from_zero_on_either_side():
    bars = [bar for _, [bar] in draw(chart("bar", 30, -10, None))]
    assert [(b.left, b.width, b.text) for b in bars] == [
        (25, 75, "30"),
        (0, 25, "-10"),
        (25, 0, "–"),
    ]


def test_a_line_breaks_at_a_missing_value_and_its_scale_holds_zero():
    lines = draw(chart("line", 100, 50, None, 200, 200))
    assert lines.paths == ["M10.0,50.0 30.0,75.0 h0 M70.0,0.0 90.0,0.0 h0"]
    assert [label for _, label in lines.y_labels] == ["0", "50", "100", "150", "200"]


@pytest.mark.parametrize("values", [(), (0, 0), (None,), (-5, -5)])
def test_a_flat_or_empty_line_stays_inside_its_box(values):
    heights = [y for y, _ in draw(chart("line", *values)).y_labels]
    assert (min(heights), max(heights)) == (0, 100)


def test_markup_is_text_in_every_part_of_an_answer(library):
    m = MARKUP
    table = Table(title=m, columns=[m], rows=[[m]], total_rows=1)
    sources = [Source(document=m, section=m)]
    reply = Reply(
        status="clarify", text=m, language="en", tables=[table], sources=sources, options=[m]
    )
    charts = [Chart(kind=k, title=m, x=[m], series={m: [1]}, marks={m: m}) for k in ("line", "bar")]
    trace = [
        {"event": "sql", "sql": m, "values": m},
        {"event": "prompt", "blocks": {m: 1234}, "purpose": m, "messages": [{"role": m}]},
        {"event": "memory", "focus": {m: m}},
    ]
    passages = [Passage(document=m, section=m, text=m)]
    turn = Exchange(
        thread=m, user=m, message=m, reply=reply, charts=charts, passages=passages, trace=trace
    )
    html = visit_to(library).render("conversation", turns=[(0, turn, [len(table.rows)])], next=[])
    page = BeautifulSoup(html, "lxml")
    assert page.select("img, script") == []
    assert [page.select_one(part).text for part in (".lead", "td", "blockquote")] == [m] * 3
    assert page.select_one(".chip")["data-value"] == m
    assert page.select_one(".blocks li").text == f"{m} 1,234"


def test_every_word_on_the_page_has_both_languages(library):
    folder = Path(suggestions.__file__).parent
    sources = [*folder.glob("*.py"), *folder.glob("templates/*")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    used = set(re.findall(r"""(?<!words\.)\bsay\(["'](?:page\.)?([\w.]*\w)["'][,)]""", text))
    templates = library.runner.services.domain.templates
    assert len(used) > 50
    assert [name for name in used if set(templates.get(f"page.{name}", ())) != {"en", "zh"}] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_whatever_the_page_offers_to_ask_is_answered(shop, language):
    visit, runner = visit_to(shop, language), shop.runner
    waiting, seen = [(question,) for question in suggestions.starters(visit)], set()
    while waiting:
        path, thread = waiting.pop(0), uuid.uuid4().hex
        turns = [runner.run(message, thread, runner.new_turn()) for message in path]
        assert turns[-1].reply.status in ("answered", "confirm"), path
        new = [each for each in suggestions.next_questions(visit, turns) if each not in seen]
        seen.update(new)
        waiting += [(*path, each) for each in new if len(path) < 3]
    assert len(seen) > 10


def test_a_text_file_is_a_table_only_if_it_looks_like_one(library, tmp_path):
    (tmp_path / "branches.txt").write_text("code\tname\nN\tNorth\nS\tSouth\n")
    (tmp_path / "rules.txt").write_text("Loans\nA loan lasts three weeks, and renews once.\n")
    paths = sorted(tmp_path.glob("*.txt"))
    upload = take(library.site, visit_to(library), paths, ImportOptions(dry_run=True))
    assert [sheet.table for sheet in upload.tables.sheets] == ["branches"]
    assert [document.name for document in upload.documents] == ["rules.txt"]
    assert library.site.own.is_empty()


def test_one_bad_file_keeps_all_of_an_upload_out(library, tmp_path):
    (tmp_path / "branches.csv").write_text("code,name\nN,North\n")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    upload = take(library.site, visit_to(library), sorted(tmp_path.glob("b*")), ImportOptions())
    assert "broken.pdf" in upload.problem
    assert str(tmp_path) not in upload.problem
    assert library.site.own.is_empty()
