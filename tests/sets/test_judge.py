"""The judge tells right replies from wrong ones, on a store small enough to check by eye."""

import pytest

from assistant.engine.core.reply import Reply, Source, Table
from tests.sets.judge import QuestionSet, Turn

TABLES = {
    "products": "sku,name,aliases,category,category_aliases\n"
    "A1,Jam,果酱,Food,\nA2,Jam 500g,大果酱,Food,\nA3,Mop,拖把|墩布,Home,\n",
    "locations": "code,name,aliases,region,region_aliases\nTOP,Hilltop,山顶店,North,\n",
    "suppliers": "name,aliases\nAcme,\n",
    "stock": "sku,on_hand\nA1,9\nA2,1200\nA3,30\n",
    "purchase_orders": "order,promised,received\nPO-7,2026-07-01,\n",
    "transfers": "transfer\nTR-1\n",
}
MOPS = {"figure": "select on_hand from stock where sku = 'A3'"}
JAMS = {"names": "select sku from products where category = 'Food'", "of": "product"}
MOST = {"ranking": "select sku from stock order by on_hand desc limit 2", "of": "product"}
LEVELS = {"rows": "select sku, on_hand from stock where on_hand < 99"}
DUE = {"mentions": 'select "order", promised from purchase_orders where received is null'}


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    questions = QuestionSet({"chat": []}, folder)

    def judge(checks, text, **fields):
        turn = Turn.model_validate({"say": "what do we have", "topic": "stock"} | checks)
        reply = Reply(**{"status": "answered", "language": "en", "text": text} | fields)
        return questions.verdict(turn, reply)

    return judge


@pytest.mark.parametrize(
    ("checks", "right", "wrong"),
    [
        (MOPS, "Mop: 30 on hand.", "Mop: 300 on hand."),
        (MOPS, "On June 17, PO-7 and Jam 500g aside, 30.", "4 reserved, and 30 on hand."),
        (MOPS | {"topic": "sales"}, "4 reserved, and 30 on hand.", "2 in the last 30 days."),
        (MOPS | {"or": {"figure": "select 26"}}, "26 available.", "27 available."),
        (MOPS | {"or": {"figure": "select 26"}}, "30 on hand.", "30 on hand." + " " * 1500),
        ({"figure": "select 1200", "tolerance": 0.01}, "1,210", "1,220"),
        ({"figure": "select -12.34"}, "Down 12.3%.", "Up 12.3%."),
        ({"figure": "select 12.34"}, "Up 12.3%.", "Down 12.3%."),
        ({"figure": "select null"}, "It is sold out.", "It is in stock."),
        (JAMS, "Jam 500g and jams, at Hilltop.", "Jam 500g."),
        (JAMS, "A1 and 大果酱.", "Jam, Jam 500g and Mop."),
        (JAMS | {"ignore": ["Mop"]}, "Jam, Jam 500g and Mop.", "Jam and Mop."),
        (MOST, "Jam 500g, 墩布, Jam.", "Mop, Jam 500g, Jam."),
        (LEVELS, "Jam: 9\nMop: 30", "Jam: 30\nMop: 9"),
        (DUE, "PO-7 is due on 2026-07-01.", "PO-7 is due on 2026-07-02."),
        ({"one_of": "select code from locations"}, "Try TOP.", "Try the top shelf."),
        ({"quote": [["5 days", "five days"], ["receipt"]]}, "Receipt, 5 days", "Receipt, 15 days"),
    ],
)
def test_a_check_tells_right_from_wrong(verdict, checks, right, wrong):
    assert (verdict(checks, right), verdict(checks, wrong)) == ("right", "wrong")


def test_a_ranking_is_read_from_the_first_table(verdict):
    def table(*names):
        return Table(title="", columns=["Product"], rows=[[n] for n in names], total_rows=2)

    assert verdict(MOST, "Mop is second.", tables=[table("Jam 500g", "Mop")]) == "right"
    assert verdict(MOST, "Jam 500g, Mop.", tables=[table("Mop", "Jam 500g")]) == "wrong"


def test_only_an_answer_or_a_proposal_can_be_wrong(verdict):
    assert verdict(MOPS, "30?", status="clarify") == "unanswered"
    assert verdict(MOPS, "Order 30?", status="confirm") == "wrong"
    assert verdict({"status": ["declined"]}, "No.", status="declined") == "right"
    assert verdict({"status": ["declined"]}, "30.") == "wrong"


def test_a_reply_follows_the_language_of_the_message(verdict):
    assert verdict(MOPS | {"say": "拖把有多少"}, "有30件。", language="zh") == "right"
    assert verdict(MOPS | {"say": "拖把有多少"}, "30 on hand.") == "wrong"
    assert verdict(MOPS, "有30件。", language="zh") == "wrong"


def test_the_named_document_must_be_cited(verdict):
    sources = [Source(document="returns.md", section="Refunds")]
    assert verdict({"source": "returns.md"}, "Yes.", sources=sources) == "right"
    assert verdict({"source": "safety.md"}, "Yes.", sources=sources) == "wrong"
