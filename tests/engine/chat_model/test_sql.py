import pytest

from assistant.engine.chat_model.sql import sql_tool
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.core.turn import Turn
from tests.engine.chat_model.server import calls


@pytest.fixture
def select(chat):
    services = chat.runner.services
    tool = sql_tool(services.domain, services.storage.data.is_server)

    def select(text, seconds=30):
        with services.reading("en", Turn(Deadline(seconds))) as context:
            return tool.run(Request(tool="sql", text=text), context)

    return select


def test_it_is_offered_only_when_set_and_is_shown_as_a_models(open_chat):
    sql = "SELECT SUM(copies) AS owned FROM copies WHERE book = 'B01'"
    reply = open_chat(model_sql=True).say("copies of Moby Dick", calls("sql", text=sql))
    said = "A chat model wrote this SQL, and its meaning has not been checked:"
    assert (reply.text.splitlines(), reply.tables[0].rows) == (["Owned: 11", said, sql], [[11]])
    chat = open_chat()
    chat.say("hello", calls("say", text="greeting"))
    offered = [[t["function"]["name"] for t in each["tools"]] for each in chat.server.requests]
    assert ["sql" in names for names in offered] == [True, False]


def test_money_is_in_whole_units(select, chat):
    price = chat.say("price of Emma", calls("query", figures="book.price", filters="book=B05")).text
    found = select("SELECT b.price FROM books b WHERE b.title LIKE '%mma' AND price < 1000")
    assert f" {found.tables[0].rows[0][0]:.2f}" in f" {price}"


def test_joins_windows_and_with_queries_run(select):
    found = select(
        """WITH owned AS (SELECT title, c.branch, copies FROM books JOIN copies c ON c.book = code)
        SELECT branch, ROUND(100.0 * copies / SUM(copies) OVER ()), RANK() OVER (ORDER BY copies)
        FROM owned WHERE LOWER(title) = 'moby dick' ORDER BY copies DESC LIMIT 2;"""
    )
    assert found.tables[0].rows == [["CEN", 55, 3], ["RIV", 27, 2]]


@pytest.mark.parametrize("end", ["", "LIMIT 5000", "UNION ALL SELECT code FROM books"])
def test_rows_are_capped_and_the_reply_says_so(select, end):
    found = select(f"SELECT a.code FROM books a, books b, books c {end}")
    assert len(found.tables[0].rows) == 200 and found.text.startswith("The first 200 rows")


def test_the_deadline_stops_it(select):
    with pytest.raises(DeadlineExceeded):
        select("SELECT COUNT(*) FROM " + ", ".join(f"books b{n}" for n in range(12)), seconds=0.3)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "one SELECT"),
        ("DELETE FROM books", "one SELECT"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("SELECT FROM WHERE", "cannot be read"),
        ("SELECT * INTO spare FROM books", "not allowed"),
        ("WITH gone AS (DELETE FROM holds RETURNING book) SELECT * FROM gone", "not allowed"),
        ("WITH RECURSIVE n AS (SELECT 1 AS i) SELECT * FROM n", "not allowed"),
        ("WITH books AS (SELECT 1) SELECT * FROM books", "may not reuse"),
        ("SELECT pg_sleep(1)", "not allowed"),
        ("SELECT * FROM pragma_table_info('books')", "not allowed"),
        ("SELECT name FROM sqlite_master", "not one of"),
        ("SELECT * FROM other.books", "not one of"),
        ("SELECT (WITH t AS (SELECT 1) SELECT * FROM t) FROM t", "not one of"),
        ("SELECT b.weight FROM books b", "cannot be read"),
        ("SELECT SUM(SUM(copies)) FROM copies", "the SELECT failed"),
        ("SELECT " + "1, " * 1000 + "1", "characters at most"),
    ],
)
def test_anything_else_is_refused(select, text, error):
    with pytest.raises(InvalidPlan, match=error):
        select(text)
