"""The page as people use it, in real Chromium."""

import csv
import re
from concurrent.futures import Future

import pytest
from sqlalchemy import text

from assistant.engine.core.deadline import Deadline

pytestmark = pytest.mark.usefixtures("browser")

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def figure(served, sql):
    with served.runner.services.storage.data.read() as connection:
        return connection.scalar(text(sql))


def thread_of(visitor):
    visitor.page.wait_for_url(re.compile("thread="))
    return visitor.page.url.rpartition("thread=")[2]


def test_a_conversation_follows_up_survives_a_reload_and_can_be_left_and_deleted(shop, visit):
    user = visit(shop)
    user.sees(".brief").to_contain_text("Lychee Soda")
    user.sees(".opening .notice").to_contain_text("demo store")
    assert shop.runner.transcript.threads(user.name) == []

    assert user.ask("How many Lychee Soda are at Suzhou?").startswith("36 ")
    user.sees(".brief").to_be_hidden()
    thread = thread_of(user)
    user.page.reload()
    user.sees("#log article").to_have_count(1)
    assert user.ask("And at Wuxi?").startswith("312 ")

    trace = user.turns.last.locator(".trace")
    assert "SELECT" not in trace.inner_text()
    trace.locator("summary").first.click()
    assert "at Wuxi?" in trace.inner_text() and "recent_messages" not in trace.inner_text()
    trace.get_by_text("Technical details").click()
    for part in ("query_sql", "SELECT", "WUX", "recent_messages", "summary_messages", "focus"):
        assert part in trace.inner_text()

    user.button("+ New conversation").click()
    user.sees(".opening").to_be_visible()
    assert not user.ask("And at Wuxi?").startswith("312 ")
    user.sees("#sidebar .name").to_have_count(2)
    user.page.locator("#sidebar .name").last.click()
    user.sees("#log article").to_have_count(2)
    user.page.once("dialog", lambda dialog: dialog.accept())
    user.page.locator("#sidebar .current .erase").click()
    user.sees("#sidebar .name").to_have_count(1)
    assert (shop.runner.state(thread), shop.runner.transcript.read(thread)) == ({}, [])


def test_options_and_next_questions_are_buttons_and_sources_open(shop, visit):
    user = visit(shop)
    user.ask("How many spring water do we have?")
    user.sees("#log .clarify").to_be_visible()
    units = figure(
        shop,
        "SELECT sum(on_hand) FROM stock JOIN products USING (sku) "
        "WHERE name = 'Spring Water 550ml'",
    )
    assert user.answer_to(user.button("Spring Water 550ml").click).startswith(f"{units:,.0f} ")
    offered = user.button("When will Spring Water 550ml run out?")
    assert "days of cover" in user.answer_to(offered.click)

    user.ask("How many days do customers have to return unopened goods?")
    source = user.turns.last.locator(".source").first
    assert "15 days" not in source.inner_text()
    source.locator("summary").click()
    assert "15 days" in source.inner_text()


def test_a_name_is_completed_a_chip_corrects_the_reading_and_each_next_button_works(shop, visit):
    user = visit(shop, **PHONE)
    user.box.fill("How many lychee s")
    user.page.get_by_role("option", name="Lychee Soda").tap()
    user.box.press_sequentially("at Suzhou?")
    assert user.answer_to(user.button("Send").tap).startswith("36 ")
    menu = user.page.get_by_label("Change Suzhou")
    assert user.answer_to(lambda: menu.select_option(label="Wuxi")).startswith("312 ")
    heights = "all => all.filter(e => e.checkVisibility()).map(e => e.offsetHeight)"
    assert min(user.page.locator("#chat :is(button, select, summary)").evaluate_all(heights)) >= 44

    labels = user.page.locator("#log .chip").all_inner_texts()
    assert len(labels) == 3
    for label in labels:
        assert "Wuxi" in user.answer_to(user.button(label).tap)
        user.sees("#log article:last-child.answered").to_be_focused()
        user.ask("How many Lychee Soda at Wuxi?")
    total = figure(shop, "SELECT sum(on_hand) FROM stock WHERE sku = 'LM1301'")
    assert user.answer_to(user.button("Remove Wuxi").tap).startswith(f"{total:,.0f} ")

    user.ask("Weekly revenue at Suzhou in the last 8 weeks")
    user.answer_to(user.button("And year on year?").tap)
    week = user.turns.last.locator(".readings div").first
    week.tap()
    assert "Revenue a year before: " in week.inner_text()


def test_an_offered_reading_runs_from_its_button_while_the_brief_is_still_on_its_way(
    shop, visit, monkeypatch
):
    brief = Future()
    monkeypatch.setattr("ui.briefs.Briefs.get", lambda *_: brief)
    monkeypatch.setattr("assistant.engine.planning.deciding.ANSWER", 2)  # It is never sure.
    user = visit(shop)
    try:
        user.sees(".brief").to_contain_text("Working it out")
        assert "Do you mean" in user.ask("How many Lychee Soda are at Suzhou?")
    finally:
        brief.set_result(None)
    reading = user.button("What is the stock on hand for Lychee Soda at Suzhou?")
    assert user.answer_to(reading.click).startswith("36 ")


def test_an_order_is_edited_in_its_table_and_a_yes_to_the_old_one_does_nothing(shop, visit):
    ordered = (
        "SELECT group_concat(sku || ' ' || cast(quantity AS integer)) FROM purchase_orders "
        "WHERE location = 'FOS' AND ordered = '2025-06-18'"
    )
    user = visit(shop)
    user.ask("Order 24 Lychee Soda, 12 Sesame Wafers and 12 Walnut Cookies for Foshan")
    other_tab = user.page.context.new_page()
    other_tab.goto(f"/?thread={thread_of(user)}")
    left_behind = other_tab.get_by_role("button", name="Confirm")
    left_behind.wait_for()

    user.page.get_by_label("Quantity of line 1").fill("-48")
    user.sees("#log .settle").to_be_hidden()
    assert "more than zero" in user.answer_to(user.button("Update the proposal").click)
    user.page.get_by_label("Quantity of line 1").fill("48")
    user.page.get_by_label("Keep line 2").uncheck()
    user.answer_to(user.button("Update the proposal").click)
    left_behind.click()
    other_tab.get_by_text("no longer waiting").wait_for()
    assert figure(shop, ordered) is None
    user.answer_to(user.button("Confirm").click)
    cookies = figure(shop, "SELECT sku FROM products WHERE name LIKE 'Walnut Cookies%'")
    assert set(figure(shop, ordered).split(",")) == {"LM1301 48", f"{cookies} 12"}


def test_confirm_writes_once_whether_double_clicked_or_left_in_another_tab(shop, visit):
    on_hand = "SELECT on_hand FROM stock WHERE sku = 'LM1511' AND location = 'KSW'"
    user = visit(shop)
    user.ask("Transfer 20 Sesame Wafers from Kunshan Warehouse to Chengdu")
    other_tab = user.page.context.new_page()
    other_tab.goto(f"/?thread={thread_of(user)}")
    left_behind = other_tab.get_by_role("button", name="Confirm")
    left_behind.wait_for()
    assert figure(shop, on_hand) == 480

    user.answer_to(user.button("Confirm").dblclick)
    assert figure(shop, on_hand) == 460

    user.ask("Transfer 7 Sesame Wafers from Kunshan Warehouse to Chengdu")
    left_behind.click()
    other_tab.get_by_text("already made").wait_for()
    assert "Nothing was changed" in user.answer_to(user.button("Cancel").click)
    assert (figure(shop, on_hand), user.turns.count()) == (460, 4)
    user.tab("Data")
    user.sees("#holdings table").to_contain_text(user.name)


def test_a_download_has_every_row_and_only_its_owner_gets_it_or_the_thread(shop, visit):
    owner, other = visit(shop), visit(shop, "staff")
    owner.ask("Units sold by day in the last 300 days")
    owner.sees("#log .foot").to_contain_text("10 of 300")
    owner.button("Show more").click()
    owner.sees("#log tbody tr:visible").to_have_count(200)
    with owner.page.expect_download() as download:
        owner.page.locator("#log").get_by_text("Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        _header, *rows = csv.reader(file)
    assert len(rows) == 300
    sold = "SELECT sum(quantity) FROM sales WHERE date >= date('2025-06-18', '-300 days')"
    assert sum(float(units) for _day, units in rows) == figure(shop, sold)

    thread = thread_of(owner)
    assert other.page.request.get(download.value.url).status == 404
    other.page.goto(f"/?thread={thread}")
    other.sees(".opening").to_be_visible()
    other.sees("#sidebar .name").to_have_count(0)
    other.ask("Transfer 5 Lychee Soda from Wuxi to Suzhou")
    assert other.button("Confirm").count() == 0
    assert len(shop.runner.transcript.read(thread)) == 1
    other.tab("Data")
    other.sees("#holdings").to_contain_text("Up to 2025-06-17")
    other.sees("#files").to_have_count(0)
    shop.logins.remove(other.name)
    other.tab("Memory")
    other.sees("form[action='/sign-in']").to_be_visible()


def test_an_order_goes_from_staff_to_a_manager_and_on_to_paper(shop, visit):
    """Both use one open page, which is quicker: each event reads its login from the cookie."""
    clerk = visit(shop, "staff", **PHONE)
    browser, (manager, session) = clerk.page.context, shop.sign_up("manager")
    clerk.ask("Order 48 Lychee Soda for Suzhou")
    assert "request 1" in clerk.answer_to(clerk.button("Send for approval").click)
    clerks = browser.cookies()
    browser.add_cookies([{"name": k, "value": v, "url": shop.url} for k, v in session.items()])
    clerk.tab("Approvals (1)")
    clerk.button("Approve").dblclick()
    clerk.page.get_by_role("tab", name="Approvals", exact=True).wait_for()
    assert figure(shop, "SELECT sum(quantity) FROM ledger WHERE approved_by IS NOT NULL") == 48
    browser.add_cookies(clerks)
    clerk.tab("Memory")
    clerk.tab("Approvals")
    clerk.sees("#approvals .notice").to_have_count(0)
    clerk.sees("#approvals .list").to_contain_text(f"approved by {manager}")
    clerk.tab("Chat")

    number = figure(shop, "SELECT reference FROM ledger WHERE approved_by IS NOT NULL")
    clerk.ask(f"Print {number}")
    with clerk.page.expect_popup() as opened:
        clerk.page.get_by_role("link", name="Printable page").click()
    assert opened.value.locator(".totals").inner_text().split() == ["Total", "48", "125.28"]
    assert opened.value.locator("dd").all_inner_texts()[-2:] == [clerk.name, manager]
    with clerk.page.expect_download() as download:
        clerk.page.get_by_role("link", name="Excel workbook").click()
    assert download.value.suggested_filename == f"{number}.xlsx"
    assert clerk.page.request.get(opened.value.url.replace(number, "none")).status == 404


def test_progress_shows_until_stop_ends_the_turn(shop, visit):
    user = visit(shop)
    user.ask("How many Lychee Soda are at Suzhou?")
    with shop.runner.threads.locked(thread_of(user), Deadline(5)):  # Makes the next turn wait.
        user.send("And at Wuxi?")
        user.sees(".working").to_be_visible()
        assert user.answer_to(user.page.locator("#box .stop-button").click) == "Stopped."
    user.sees(".working").to_have_count(0)
    user.sees("#box textarea").to_have_value("And at Wuxi?")
    user.box.press("Enter")
    user.sees("#log article:last-child .lead").to_contain_text("312 ")


def test_a_phone_signs_in_in_chinese_and_sees_a_chart_and_its_memories(shop, visit):
    shop.logins.add("店长", "a long password", "manager")
    user = visit(shop, role=None, locale="zh-CN", color_scheme="dark", **PHONE)
    user.page.get_by_label("用户名").fill("店长")
    user.page.get_by_label("密码").fill("a long password")
    user.button("登录").click()
    user.sees(".brief").to_contain_text("荔枝汽水")

    user.ask("苏州店的荔枝汽水什么时候断货？")
    user.sees(".chart .marks").to_contain_text("断货")
    for part in (".chart", "#box"):
        box = user.page.locator(part).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["viewport"]["width"]

    user.ask("记住我的门店是苏州店")
    user.tab("记忆")
    user.sees("#memories li").to_contain_text("苏州店")
    user.button("忘掉").click()
    user.sees("#memories li").to_contain_text("还没有")
    assert not shop.runner.memories.list("店长")

    user.button("历史对话").click()
    user.button("English").click()
    user.sees("#header .badge").to_have_text("Demo")
    user.button("Conversations").click()
    user.button("Sign out").click()
    user.sees("form[action='/sign-in']").to_be_visible()


def test_an_upload_is_tried_first_then_ends_the_demo_and_its_markup_stays_text(
    serve, visit, tmp_path
):
    name = "<img src=x onerror=document.title=1> *A*1*B* $$x$$ ![a](/a.png) {{value}} ${1+1}"
    stock, rules = tmp_path / "stock.csv", tmp_path / "rules.md"
    stock.write_text(f"sku,name,on_hand\nP1,{name},5\nP2,Tea,7\nP3,Milk,lots\n")
    rules.write_text("# Returns\n\nCustomers can return goods within 45 days.\n")
    own = serve()
    user = visit(own, role=None)
    user.button("Load your own files").click()
    user.page.locator("#files input[type=file]").set_input_files([stock, rules])
    user.sees(".upload.problem").to_contain_text("lots")
    user.page.get_by_label("Leave out the rows").click()
    user.sees(".upload").to_contain_text("2 added")
    assert own.site.own.is_empty()

    user.button("Load these files").click()
    user.sees(".upload > h3").to_have_text("Loaded.")
    user.sees("#holdings .documents").to_contain_text("rules.md")
    user.sees("#header .badge").to_have_count(0)
    assert figure(own, "SELECT sum(on_hand) FROM stock") == 12

    user.tab("Chat")
    assert name in user.ask("How many P1 do we have?")
    user.ask("List every product with its stock")
    assert name in user.turns.last.locator("td").all_inner_texts()
    user.ask(name)
    user.sees("#log article:last-child .question").to_have_text(name)
    user.sees("#tabs img, #sidebar li img, #log em, .katex").to_have_count(0)
    assert user.page.title() == "Inventory Assistant"


def test_another_domain_gets_its_own_starters_and_plays_its_demos_on_a_copy(serve, visit):
    library = serve(domain="library")
    user = visit(library, role=None)
    assert "overdue" in user.answer_to(user.button("Which loans are overdue?").click)
    user.tab("Demos")
    user.page.locator("#scripts .chip").last.click()
    user.sees("#stage article:first-child .lead").to_be_visible()
    user.sees("#stage .notice").to_have_count(0)
    assert len(library.runner.transcript.read()) == 1
    assert library.runner.services.storage.last_write() is None
    assert library.site.own.is_empty()
