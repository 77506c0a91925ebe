"""Lists, edits and amendments, from the message to the lines that are proposed."""

from contextlib import closing

import pytest

from assistant.bootstrap import open_runner
from assistant.engine.core.plan import Request
from assistant.settings import load_settings
from tests.domains.retail.planning.conftest import TODAY, Chat, open_shop
from tests.engine.chat_model.conftest import scripted
from tests.engine.chat_model.server import ModelServer, calls

TWO = "order 20 harmonicas and 2 cases of spinning tops for Bath"


@pytest.fixture(scope="module")
def shop(_clean_environment, tmp_path_factory):
    """Its own, because these tests say yes."""
    with open_shop(tmp_path_factory) as runner:
        yield runner


def proposed(chat, *messages):
    """The tool, and each line as its quantity, unit, keys and route."""
    chat(*messages)
    assert chat.reply.status == "confirm", chat.reply.text
    request = chat.runner.state(chat.thread)["pending_action"]["request"]
    lines = []
    for line in Request.model_validate(request).each():
        amount = "" if line.quantity is None else f"{line.quantity:{'+' * line.adds}g}"
        keys = (line.include.get(name, ("",))[0] for name in ("product", "location"))
        route = ">".join(line.roles[role] for role in sorted(line.roles))
        lines.append(" ".join(filter(None, [amount, line.unit, *keys, route])))
    return f"{request['tool']}: {', '.join(lines)}"


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([TWO], "create_order: 20 T33 BAT, 2 case T30 BAT"),
        (["给巴斯订20个儿童口琴和两箱陀螺"], "create_order: 20 T33 BAT, 2 case T30 BAT"),
        (["order 5 harmonicas for Bath and 7 for York"], "create_order: 5 T33 BAT, 7 T33 YRK"),
        (["从约克调陀螺和儿童口琴各2个到巴斯"], "create_transfer: 2 T30 YRK>BAT, 2 T33 YRK>BAT"),
        (["counted at York:\nT10,120\nT20\t0"], "correct_count: 120 T10 YRK, 0 T20 YRK"),
        (["order these\nBath:\n1. T10 4\nYork:\n2. T20 x3"], "create_order: 4 T10 BAT, 3 T20 YRK"),
        (["T10 4\nT20 3", "new order", "York"], "create_order: 4 T10 YRK, 3 T20 YRK"),
        (
            ["order for York:\nT30 4\nposter paint 6", "the second"],
            "create_order: 4 T30 YRK, 6 T11 YRK",
        ),
        (["order 40, sorry, 60 harmonicas for Bath"], "create_order: 60 T33 BAT"),
        (["让约克向巴斯调拨：\nT10 1\nT20 2"], "create_transfer: 1 T10 YRK>BAT, 2 T20 YRK>BAT"),
        (["巴斯向约克申请调拨2个陀螺"], "create_transfer: 2 T30 YRK>BAT"),
        (["order 20 harmonicas for Bath by Friday"], "create_order: 20 T33 BAT"),
        (["KT-4410 arrived 4 short"], "receive_order: -4"),
        (["KT-4410到了，木制小火车少了4个"], "receive_order: -4 T20"),
        (["KT-4410订得太多，减到20"], "amend_order: 20"),
        (["push KT-4410 back a week"], "amend_order: +7 day"),
        (["put the harmonica price up to 6.5"], "set_price: 6.5 T33"),
        (["adjust harmonicas at York 9", "it's a count"], "correct_count: 9 T33 YRK"),
        (["return 2 harmonicas from York to Otter Works"], "adjust_stock: 2 T33 YRK"),
        ([TWO, "the harmonicas are 12, not 20"], "create_order: 12 T33 BAT, 2 case T30 BAT"),
        ([TWO, "add 3 low loaders"], "create_order: 20 T33 BAT, 2 case T30 BAT, 3 T22 BAT"),
        ([TWO, "5 more harmonicas"], "create_order: 25 T33 BAT, 2 case T30 BAT"),
        ([TWO, "陀螺不要了，儿童口琴改成8个"], "create_order: 8 T33 BAT"),
        ([TWO, "drop line 1\nline 2: 9\nadd 3 T22"], "create_order: 9 T30 BAT, 3 T22 BAT"),
        ([TWO, "swap the harmonicas for T22"], "create_order: 20 T22 BAT, 2 case T30 BAT"),
        ([TWO, "make it York instead"], "create_order: 20 T33 YRK, 2 case T30 YRK"),
        ([TWO, "no, make the harmonicas 3"], "create_order: 3 T33 BAT, 2 case T30 BAT"),
        (["write off 1 T10 and 2 T20 at York, broken"], "adjust_stock: 1 T10 YRK, 2 T20 YRK"),
        (["push KT-4410 back 3 days"], "amend_order: +3 day"),
        (["reduce KT-4410 by 5"], "amend_order: -5"),
        (["reduce KT-4410 to 5"], "amend_order: 5"),
        (["the wooden trains have arrived", "only 8 turned up"], "receive_order: 8 T20"),
    ],
)
def test_the_lines_are_those_that_were_said(chat, messages, expected):
    assert proposed(chat, *messages) == expected


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["order for York:\nT10 4\nQZ77 6"], "Line 2, “QZ77 6”"),
        (["order for York:\nT10 4\nT20\nT30 1"], "Line 2, “T20”: It needs one quantity"),
        (["counted at York:\nT10 4\nT20 2 broken"], "what “broken” is for"),
        (["order 4 harmonicas for York and move 2 spinning tops"], "Line 2"),
        (["counted at York:\nT10 4\nT20 +2"], "Line 2"),
        ([TWO, "make it 8"], "lines 1, 2"),
        ([TWO, "drop the low loader"], "no line that fits"),
    ],
)
def test_a_line_in_doubt_is_named_and_nothing_is_proposed(chat, messages, reason):
    chat(*messages)
    assert (chat.reply.status, reason in chat.reply.text) == ("clarify", True), chat.reply.text


@pytest.mark.parametrize(
    "messages",
    [
        ["only half of KT-4410 arrived"],
        ["order 4 wooden trains for York and cancel KT-4410"],
        ["order 4 wooden trains for York, and 9 as well"],
        ["do we have 20 harmonicas and 5 spinning tops at York"],
        ["what should we reorder?", "ok, move those"],
    ],
)
def test_what_could_be_another_change_is_not_proposed(chat, messages):
    chat(*messages)
    assert chat.reply.status != "confirm", chat.reply.text


@pytest.mark.parametrize(
    "message", ["change that order to 120", "make it 120", "数量改成120", "sorry, I meant 120"]
)
def test_after_the_yes_a_new_quantity_amends_the_order(chat, message):
    found = proposed(chat, "order 10 green marbles for Corby Hub", "yes", message)
    assert found.startswith("amend_order: 120")


@pytest.mark.parametrize("message", ["order all of that", "do those", "就按这个下单"])
def test_advice_is_taken_up_whole(chat, message):
    chat("what should we reorder?")
    advised = chat.reply.tables[0].total_rows
    tool, _, lines = proposed(chat, message).partition(": ")
    assert (tool, len(lines.split(", "))) == ("create_order", advised)
    assert advised > 1


def test_a_short_delivery_receives_the_rest(chat):
    chat("KT-4410 arrived 4 short")
    assert "receive 26 units" in chat.reply.text


def test_a_number_alone_picks_among_the_open_orders(chat):
    for place in ("Bath", "York"):
        chat(f"order 4 low loaders for {place}", "yes")
    [number] = chat.runner.state(chat.thread)["focus"]["keys"]["order"]
    found = proposed(chat, "the low loaders have arrived", f"it was {number}")
    assert found == "receive_order: T22 YRK"


def test_ordering_a_plain_list_gets_its_advice_first(chat):
    [step] = chat("which products are running low?", "order all of that")
    assert (step["tool"], chat.reply.status) == ("reorder", "answered")


@pytest.mark.parametrize(
    "messages",
    [
        ["days of cover for spinning tops at York if demand rises 50%"],
        ["days of cover for spinning tops at York", "what if demand rises 50%"],
    ],
)
def test_days_of_cover_under_an_assumption_are_projected(chat, messages):
    [step] = chat(*messages)
    assert (step["tool"], step["arguments"]) == ("runout", {"demand_change": 50})
    assert step["include"] == {"product": ["T30"], "location": ["YRK"]}


def test_no_loss_on_record_is_an_answer_that_says_what_it_covers(chat):
    chat("how much shrinkage last month?")
    assert chat.figure == 0
    assert "Only adjustments made here count" in chat.reply.text


def test_a_chat_model_writes_lines_and_never_copies_a_long_list(shop, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with closing(ModelServer()) as server:
        settings = load_settings({"today": TODAY, **scripted(server)})
        chat = Chat(open_runner(settings, storage=shop.services.storage))

        def order(*lines, name="create_order", **more):
            server.will(calls("task", name=name, lines=lines, **more))

        order("product=T33;quantity=20", "product=T30;quantity=2;unit=case", filters="location=BAT")
        assert proposed(chat, TWO) == "create_order: 20 T33 BAT, 2 case T30 BAT"

        rows = [f"T{sku} 1" for sku in (10, 11, 20, 21, 22, 30, 31, 32, 33)]
        assert proposed(chat, "\n".join(["order for York:", *rows])).count("YRK") == 9
        order("@lines", "product=T10;quantity=0", "product=T11;quantity=7")
        lines = proposed(chat, "no T10, and 7 of T11")
        assert lines.startswith("create_order: 7 T11 YRK, 1 T20 YRK")
        assert lines.count("YRK") == 8

        chat("yes")
        order("product=T11;quantity=9", filters="location=YRK")
        order("product=T11;quantity=9", name="amend_order")
        assert proposed(chat, "change the T11 to 9") == "amend_order: 9 T11"
        assert (server.refused, server.script) == ([], [])
        chat.runner.background.wait()


def test_after_the_yes_a_new_quantity_is_no_second_write_off(chat):
    chat("write off 2 spinning tops at Bristol, damaged", "yes", "make it 3")
    assert (chat.reply.status, "confirmed already" in chat.reply.text) == ("clarify", True)
    chat("撤销")
    assert (chat.reply.status, *chat.rows[0][2:4]) == ("confirm", 8, 10)
