"""Tables, charts, wording and suggestions. No browser is needed."""

import re
import uuid
from functools import cache, partial
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from assistant.bootstrap import load_domain
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Reply, Source, Table
from assistant.engine.core.result import Chart, Passage
from assistant.engine.core.wording import CJK, Wording
from assistant.engine.importing.options import ImportOptions
from assistant.engine.storage.logins import Login
from assistant.engine.storage.transcript import Exchange
from assistant.player import Faults, Player
from assistant.settings import load_settings
from ui import suggestions
from ui.briefs import Briefs
from ui.charts import draw
from ui.chips import Chip, Offer, chips
from ui.demos import playable
from ui.names import complete
from ui.proposals import Lines
from ui.site import Visit
from ui.tables import set_table
from ui.uploads import take

MARKUP = '"><img src=x><script>alert(1)</script>'


def visit_to(served, language="en"):
    return Visit(Login("local", "manager"), served.runner.services.words(language), served.runner)


@cache
def words(currency=""):
    domain = load_domain(load_settings({"domain": "library", "currency": currency}))
    return Wording(domain.templates, "en")


def shown(served, *messages, language="en"):
    """The turns, and the last as the page draws it."""
    runner, thread = served.runner, uuid.uuid4().hex
    turns = [runner.run(message, thread, runner.new_turn()) for message in messages]
    html = visit_to(served, language).render(
        "conversation", turns=[(0, turns[-1], [])], next=[], lines=None
    )
    return turns, BeautifulSoup(html, "lxml")


def take_up(served, offer, thread):
    turn = served.runner.new_turn()
    turn.step = offer.step
    return served.runner.run(offer.label, thread, turn)


def chart(kind, *values):
    return Chart(kind=kind, title="", x=list("abcde")[: len(values)], series={"s": list(values)})


def test_only_money_has_a_symbol_and_cents_and_a_gap_is_not_a_zero():
    rows = [["007", 1200.5, 120.5], ["8", None, 3], ["9", -0.004, 0.125]]
    table = Table(title="", columns=["a", "b", "c"], rows=rows, total_rows=3, money=[1])
    assert [[text for text, _ in row] for row in set_table(table, words("$")).rows] == [
        ["007", "$1,200.50", "120.5"],
        ["8", "–", "3"],
        ["9", "-$0.004", "0.125"],
    ]
    assert (words("元").money(-5), words().money(5)) == ("-5.00 元", "5.00")


def test_bars_start_from_zero_on_either_side():
    bars = [bar for _, [bar] in draw(chart("bar", 30, -10, None), words())]
    assert [(b.left, b.width, b.text) for b in bars] == [
        (25, 75, "30"),
        (0, 25, "-10"),
        (25, 0, "–"),
    ]


def test_a_line_breaks_at_a_missing_value_and_its_scale_holds_zero():
    lines = draw(chart("line", 100, 50, None, 200, 200), words())
    assert lines.paths == ["M10.0,50.0 30.0,75.0 h0 M70.0,0.0 90.0,0.0 h0"]
    assert [label for _, label in lines.y_labels] == ["0", "50", "100", "150", "200"]


@pytest.mark.parametrize("values", [(), (0, 0), (None,), (-5, -5)])
def test_a_flat_or_empty_line_stays_inside_its_box(values):
    heights = [y for y, _ in draw(chart("line", *values), words()).y_labels]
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
    html = visit_to(library).render(
        "conversation", turns=[(0, turn, [Chip(m, None, [Offer(m)])])], next=[Offer(m)], lines=None
    )
    page = BeautifulSoup(html, "lxml")
    assert page.select("img, script") == []
    assert [page.select_one(part).text for part in (".lead", "td", "blockquote mark")] == [m] * 3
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
    waiting, seen = [(Offer(question),) for question in suggestions.starters(visit)], set()
    place = {"en": "Stock of Lychee Soda at Chengdu", "zh": "成都店荔枝汽水的库存"}[language]
    trend = {"en": "Revenue by week in East China", "zh": "华东每周的销售额"}[language]
    waiting[:0] = [(Offer(place),), (Offer(trend),)]
    entities = runner.services.reader.names.refresh().catalogue.entities.values()
    names = (re.escape(each.called(language)) for some in entities for each in some.values())
    unnamed = partial(re.compile("|".join(sorted(names, key=len, reverse=True))).sub, "*")
    while waiting:
        path, thread = waiting.pop(0), uuid.uuid4().hex
        turns = [take_up(shop, offer, thread) for offer in path]
        assert turns[-1].reply.status in ("answered", "confirm"), path
        if path[0].label == place and len(path) == 2:
            assert "CTU" in str(turns[-1].steps), path
        offers = suggestions.next_questions(visit, turns) if not turns[-1].proposal else []
        new = [each for each in offers if unnamed(each.label) not in seen]
        seen.update(unnamed(each.label) for each in new)
        waiting += [(*path, each) for each in new if len(path) < 3]
    assert len(seen) > 10


def test_every_change_that_a_chip_offers_changes_one_part_and_runs(shop):
    services = shop.runner.services
    [turn], _ = shown(shop, "Top 3 products by revenue at Suzhou last month")
    found = chips(turn.steps[0], services.naming("en"), services.today())
    assert [chip.label for chip in found] == [
        "Top 3 by revenue",
        "By product",
        "Suzhou",
        "2025-05-01 to 2025-05-31",
    ]
    others = {change.label: change.step for change in found[2].changes}
    assert others["Wuxi"] == turn.steps[0].but(include={"location": ("WUX",)})
    assert found[2].removal.step == turn.steps[0].but(include={})
    for chip in found:
        for offer in filter(None, [chip.removal, *chip.changes[::12]]):
            assert take_up(shop, offer, turn.thread).reply.status != "fallback", offer


def test_a_picked_step_is_checked_and_cannot_confirm(shop):
    [turn], _ = shown(shop, "Order 48 Lychee Soda for Suzhou")
    before = shop.runner.services.storage.last_write()
    assert (
        take_up(shop, Offer("yes", Request(tool="confirm")), turn.thread).reply.status == "fallback"
    )
    assert shop.runner.services.storage.last_write() == before


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        (["x", "2"], "Line 1 needs"),
        (["1", "inf"], "Line 2 needs"),
        ([None, "0"], "at least one"),
        (["1", "2"], "No line"),
    ],
)
def test_an_edit_of_lines_that_makes_no_proposal_says_why(shop, typed, why):
    each = [Request(tool="create_order", quantity=n) for n in (1, 2)]
    with pytest.raises(Refusal, match=why):
        Lines(shop.runner.services.naming("en"), each).edited(typed)


def test_a_trend_leads_with_its_chart_and_marks_its_part_weeks(shop):
    [turn], page = shown(shop, "Weekly revenue in the last 30 days")
    assert [each["class"] for each in page.select(".chart, .table")] == [["chart"], ["table"]]
    assert turn.charts[0].marks == {"2025-06-16": "is only part of a week"}
    assert turn.reply.tables[0].money == [1]


def test_a_policy_table_is_drawn_and_its_source_marks_the_quoted_rows(shop):
    _, page = shown(shop, "What temperature should the dairy fridge be kept at?")
    assert [each.text for each in page.select(".answer > blockquote th")] == ["Unit", "Keep at"]
    assert "Dairy fridge" in page.select_one(".source .marked").text


@pytest.mark.parametrize(
    ("typed", "fragment", "names"),
    [
        ("How many lychee s", "lychee s", ["Lychee Soda"]),
        ("stock of SESAME W", "SESAME W", ["Sesame Wafers"]),
        ("苏州店的荔枝", "荔枝", ["荔枝汽水"]),
        ("How many Lychee Soda", "Lychee Soda", []),
        ("How many ychee", "", []),
        ("abc (.*[", "", []),
    ],
)
def test_the_end_of_a_message_is_completed_to_names(shop, typed, fragment, names):
    assert complete(typed, shop.runner.services.reader.names.refresh().catalogue) == (
        fragment,
        names,
    )


def test_the_brief_has_every_row_and_is_worked_out_once_for_each_change(shop):
    briefs, visit = Briefs(), visit_to(shop)
    first = briefs.get(visit).result()
    assert len(first.tables[0].rows) == first.tables[0].total_rows
    assert briefs.get(visit).result() is first
    shown(shop, "Set the stock of Walnut Cookies at Suzhou to 0", "yes")
    assert briefs.get(visit).result().tables[0].rows != first.tables[0].rows


def test_no_reply_on_the_page_names_a_command(shop):
    templates = shop.runner.services.domain.templates
    command = re.compile(r"assistant (import|docs|export|users|restore)")
    assert [name for name, forms in templates.items() if command.search(str(forms))] == []


def test_the_demos_play_in_chinese(shop):
    player = Player(shop.runner, Faults())
    for script in playable(shop.site.domain).values():
        lines = script.in_language("zh").turns
        assert all(CJK.search(each.say) and CJK.search(each.note or "中") for each in lines)
        assert not any(CJK.search(each.say + each.note) for each in script.turns)
    review = playable(shop.site.domain)["review"].in_language("zh")
    assert [each.misses for each in player.play(review)] == [(), (), ()]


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
