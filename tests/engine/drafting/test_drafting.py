"""`assistant new-domain --from-database`, on synthetic databases that are made here."""

import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import create_engine, event, make_url
from sqlalchemy.pool import Pool

import assistant
from assistant.cli import main
from assistant.domains import find_domain
from assistant.engine.storage.backend import parse_url
from tests.backends import database_url, needs_postgresql, server_url

FERRIES = """
CREATE TABLE ports (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
INSERT INTO ports VALUES (1, 'Oban', 'Scotland'), (2, 'Larne', 'Ireland'),
  (3, 'Fuel Quay', 'Scotland');
CREATE TABLE captains (
  id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, country TEXT, hire_date DATE,
  is_senior BOOLEAN, hourly_rate REAL, mentor_id INTEGER REFERENCES captains, password_hash TEXT);
INSERT INTO captains VALUES
  (1, 'Morag', 'Rennie', 'Scotland', '2018-03-01', TRUE, 40, NULL, 'hunter2'),
  (2, 'Declan', 'Foyle', 'Ireland', '2024-05-01', FALSE, 30, 1, 'hunter2'),
  (3, 'Niamh', 'Tully', 'Ireland', '2025-02-01', FALSE, 26, 1, 'hunter2');
CREATE TABLE crossings (
  id INTEGER PRIMARY KEY, captain_id INTEGER REFERENCES captains,
  from_port_id INTEGER REFERENCES ports, to_port_id INTEGER REFERENCES ports,
  departed_at TIMESTAMP, inspected_on DATE, status TEXT, fuel_kg INTEGER, delay_minutes INTEGER);
INSERT INTO crossings VALUES
  (1, 1, 1, 2, '2025-05-30 09:00:00', '2025-06-02', 'completed', 100, 5),
  (2, 1, 2, 1, '2025-06-17 23:30:00', NULL, 'completed', 200, 0),
  (3, 2, 1, 3, '2025-06-17 08:00:00', '2025-06-17', 'cancelled', 60, 45),
  (4, 1, 1, 2, '2025-06-10 08:00:00', NULL, 'completed', 440, 10);
CREATE TABLE cargo_lines (
  crossing_id INTEGER REFERENCES crossings, line INTEGER, quantity INTEGER, unit_price REAL,
  PRIMARY KEY (crossing_id, line));
INSERT INTO cargo_lines VALUES (1, 1, 2, 10), (1, 2, 1, 5), (2, 1, 4, 25), (3, 1, 1, 7);
CREATE TABLE tolls (port_id INTEGER, paid_on DATE, amount NUMERIC(8, 2));
INSERT INTO tolls VALUES (1, '2025-06-01', 12.5), (1, '2025-06-01', 12.5), (2, '2025-06-03', 30);
CREATE VIEW late AS SELECT * FROM crossings WHERE delay_minutes > 9
"""
_threads = count()


def made(url, script):
    engine = create_engine(parse_url(url))
    with engine.begin() as connection:
        for statement in script.split(";"):
            connection.exec_driver_sql(statement)
    engine.dispose()
    return url


def run(folder, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return CliRunner().invoke(main, arguments, catch_exceptions=False)


def draft(folder, url):
    return run(folder, "new-domain", "mine", "--from-database", url)


def drafted(folder, script, url=None):
    """The command's output, and the domain's folder."""
    result = draft(folder, made(url or f"sqlite:///{folder}/their.db", script))
    assert result.exit_code == 0, result.output
    return result.output, folder / "mine"


def written(domain):
    return "".join(p.read_text("utf-8") for p in domain.rglob("*") if p.suffix in (".py", ".toml"))


def replies(domain, *questions):
    with assistant.open(domain=str(domain)) as bot:
        return [bot.ask(each, thread=str(next(_threads))).text for each in questions]


@pytest.fixture(scope="module")
def ferries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ferries")
    output, domain = drafted(folder, FERRIES, database_url(folder / "their.db"))
    with assistant.open(domain=str(domain), home=folder / "home") as bot:
        yield output, domain, bot


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("How many crossings were there yesterday?", "2 crossings"),
        ("How many crossings were cancelled?", "1 crossing"),
        ("How many crossings did Morag Rennie make in June?", "2 crossings"),
        ("How much fuel did we use this month?", "700"),
        ("What is the average fuel per crossing?", "200"),
        ("How many crossings had fuel over 150?", "2 crossings"),
        ("Which captain has the highest hourly rate?", "Morag Rennie is highest"),
        ("Who has the most crossings?", "Morag Rennie is highest"),
        ("Which captain has the worst delay?", "Declan Foyle is highest"),
        ("Which captains are senior?", "1 captain senior: Morag Rennie"),
        ("Who is our newest captain?", "Niamh Tully"),
        ("When was Niamh Tully hired?", "2025-02-01"),
        ("How many captains were hired before 2025?", "2 captains"),
        ("Who is Declan Foyle's mentor?", "Morag Rennie"),
        # A period applies to the date that the question names.
        ("How many crossings were inspected in June?", "2 crossings"),
        # Two links to one table are roles, and a value in two tables goes by its neighbours.
        ("How many crossings left from Oban?", "3 crossings"),
        ("How many crossings went to Oban?", "1 crossing"),
        ("How many ports are in Ireland?", "1 port"),
        ("How many captains are from Ireland?", "2 captains"),
        # A line has its crossing's date and captain. Two lines do not double the crossing's fuel.
        ("What was the cargo revenue in May?", "25.00"),
        ("Total fuel for Morag Rennie", "740"),
        # The table has no key, two rows alike, and a link that only its name gives.
        ("How many tolls were there at Oban?", "2 tolls"),
        ("Total amount of tolls", "55.00"),
    ],
)
def test_a_draft_answers_with_no_edit_and_no_example(ferries, question, says):
    reply = ferries[2].ask(question, thread=str(next(_threads)))
    assert (reply.status, says in reply.text) == ("answered", True), reply.text


@pytest.mark.parametrize(
    "question",
    [
        "What is the total hourly rate?",
        "Total unit price",
        "What was the revenue in May?",
        "How many crossings does Oban have?",
        "How many crossings were stormy?",
        "What is Morag Rennie's password hash?",
        "What is the rule on lifejackets?",
    ],
)
def test_a_draft_gives_no_figure_where_it_would_have_to_guess(ferries, question):
    reply = ferries[2].ask(question, thread=str(next(_threads)))
    assert reply.status in ("declined", "clarify") and "docs add" not in reply.text, reply.text


def test_the_command_says_what_it_guessed_what_it_left_out_and_what_to_run(ferries):
    output, domain, _ = ferries
    assert "crossings: dated by departed_at" in output
    assert "captains.password_hash: looks like a secret" in output
    assert "late: a view" in output
    assert 'assistant --domain mine ask "How many' in output
    assert "password_hash" not in written(domain) and "hunter2" not in written(domain)
    sums = {each.name for each in find_domain(str(domain)).measures if each.aggregate == "sum"}
    assert sums == {"fuel_kg", "delay_minutes", "cargo_line_quantity", "value", "amount"}


def test_the_golden_set_passes(ferries):
    result = run(ferries[1].parent, "--domain", "mine", "eval", "--least-right", "1")
    assert result.exit_code == 0, result.output


def test_odd_and_chinese_identifiers_give_a_domain_and_the_file_is_unchanged(tmp_path):
    script = """
    CREATE TABLE "茶园" ("编号" INTEGER PRIMARY KEY, "名称" TEXT, "亩数" INTEGER, "登录密码" TEXT);
    INSERT INTO "茶园" VALUES (1, '云雾坡', 30, 'x'), (2, '青石岭', 12, 'y');
    CREATE TABLE "采摘记录" ("茶园编号" INTEGER, "采摘日期" TEXT, "重量" REAL);
    INSERT INTO "采摘记录"
      VALUES (1, '2025-06-17', 8.5), (2, '2025-06-17', 4), (1, '2025-05-02', 3);
    CREATE TABLE "class" ("keys" TEXT, "a ""b"" \\{c}:d
    import os" INTEGER, "2nd" TEXT, "2nd " TEXT, "%" REAL, "день" TEXT, mixed, picture BLOB);
    INSERT INTO "class"
      VALUES ('k', 1, 'x', 'y', 2, 'z', 1, x'00'), ('k', 5, 'x', 'y', 2, 'z', 'a', x'');
    CREATE TABLE month (id INTEGER PRIMARY KEY, "select" TEXT, at INTEGER);
    CREATE TABLE "Metadata" (picture BLOB)
    """
    url = made(f"sqlite:///{tmp_path}/their.db", script)
    before = (tmp_path / "their.db").read_bytes()
    output = draft(tmp_path, url).output
    assert "class.mixed: holds values of several types" in output
    assert "登录密码: looks like a secret" in output
    found = replies(
        tmp_path / "mine", "云雾坡昨天的重量是多少？", "有多少茶园？", "How many classes?"
    )
    assert [each.split()[at] for each, at in zip(found, (1, 0, 0), strict=True)] == [
        "8.5（云雾坡，2025-06-17）。",
        "2",
        "2",
    ]
    assert (tmp_path / "their.db").read_bytes() == before


def test_a_column_that_repeats_is_never_joined_to(tmp_path):
    script = """
    CREATE TABLE sheds (code TEXT, region TEXT);
    INSERT INTO sheds VALUES ('A', 'North'), ('A', 'North');
    CREATE TABLE loads (id INTEGER PRIMARY KEY, shed TEXT REFERENCES sheds (code), weight INTEGER);
    INSERT INTO loads VALUES (1, 'A', 5)
    """
    output, domain = drafted(tmp_path, script)
    assert "loads.shed: a link to sheds, which has no unique key" in output
    assert "outerjoin" not in written(domain)


def test_an_applications_prefix_a_numbered_event_and_an_empty_link_are_understood(tmp_path):
    script = """
    CREATE TABLE app_kennel (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE app_walker (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE app_stay (id INTEGER PRIMARY KEY, stay_no TEXT, start_date DATE, fee_cents INTEGER,
      stage TEXT, assigned_to_id INTEGER REFERENCES app_walker);
    CREATE TABLE app_meal (id INTEGER PRIMARY KEY, stay_id INTEGER);
    INSERT INTO app_walker VALUES (1, 'Una');
    INSERT INTO app_stay VALUES (1, 'S-101', '2025-06-17', 1250, '已取消', 1),
      (2, 'S-102', '2025-05-01', 900, '已结束', NULL), (3, 'S-103', '2025-05-02', 0, '已结束', 1)
    """
    questions = "Total fee in June", "How many stays are unassigned?", "有多少stay取消了"
    fee, unassigned, cancelled = replies(drafted(tmp_path, script)[1], *questions)
    assert fee.startswith("Fee 12.50") and unassigned.startswith("1 stay unassigned")
    assert cancelled.startswith("1 个") and "S-101" in cancelled


def test_views_are_drafted_where_there_is_nothing_else(tmp_path):
    script = "CREATE VIEW hives AS SELECT 'oak' AS kind, 3 AS weight UNION ALL SELECT 'oak', 4"
    assert "7" in replies(drafted(tmp_path, script)[1], "Total weight of oak hives")[0]


def test_only_a_bounded_sample_of_a_large_table_is_read(tmp_path):
    def steps(rows):
        """Of SQLite's virtual machine, in thousands."""
        (folder := tmp_path / str(rows)).mkdir()
        script = f"""
        CREATE TABLE pings (id INTEGER PRIMARY KEY, kind TEXT, weight INTEGER);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
        INSERT INTO pings SELECT i, 'k' || (i % 3), i % 2 FROM n
        """
        with closing(sqlite3.connect(folder / "their.db")) as database:
            database.executescript(script)
        taken = []

        def watch(driver, _record):
            # A deadline would put its own handler in the place of a progress handler.
            driver.set_trace_callback(taken.append)

        event.listen(Pool, "connect", watch)
        assert draft(folder, f"sqlite:///{folder}/their.db").exit_code == 0
        event.remove(Pool, "connect", watch)
        with closing(sqlite3.connect(folder / "their.db")) as database:
            ticks = count()
            database.set_progress_handler(lambda: next(ticks) < 0, 1000)
            for statement in (each for each in taken if "FROM pings" in each):
                database.execute(statement).fetchall()
            return next(ticks)

    assert 0 < steps(21_000) == steps(42_000)
    # The database counts and averages a large table, so no reply lists its rows.
    with assistant.open(domain=str(tmp_path / "42000" / "mine")) as bot:
        counted, mean = bot.ask("How many pings are there?"), bot.ask("Average weight of pings")
    assert (counted.text, counted.tables, mean.text) == ("42,000 pings.", [], "Mean weight 0.5.")


@pytest.mark.parametrize(
    ("url", "script", "says"),
    [
        ("sqlite:///their.db", None, "There is no database at"),
        ("sqlite:///their.db", "VACUUM", "has no tables"),
        ("sqlite:///their.db", "CREATE TABLE t (a REAL)", "No table has names"),
        ("sqlite:///notes.txt", None, "is not a SQLite database"),
        ("mysql://ann:hunter2@localhost/x", None, "Only PostgreSQL and SQLite"),
        ("their.db", None, "cannot be read"),
    ],
)
def test_a_database_that_cannot_be_drafted_says_why_and_nothing_is_written(
    tmp_path, url, script, says
):
    (tmp_path / "notes.txt").write_text("These are no tables. " * 50)
    if script:
        with closing(sqlite3.connect(tmp_path / "their.db")) as database:
            database.executescript(script)
    before = set(tmp_path.iterdir())
    result = draft(tmp_path, url)
    assert (result.exit_code, says in result.output) == (1, True), result.output
    assert "hunter2" not in result.output and set(tmp_path.iterdir()) == before


@needs_postgresql
def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    url = make_url(server_url(tmp_path)).set(database="no_such_database", password="hunter2")
    result = draft(tmp_path, url.render_as_string(hide_password=False))
    assert (result.exit_code, "cannot be reached" in result.output) == (1, True)
    assert "hunter2" not in result.output and not Path(tmp_path, "mine").exists()


@needs_postgresql
def test_postgresql_keeps_its_time_zone_and_its_types_and_no_file_has_its_password(
    tmp_path, monkeypatch
):
    url = make_url(server_url(tmp_path))
    url = url.set(password=url.password or "hunter2")
    monkeypatch.setenv("PGPASSWORD", url.password)
    script = f"""
    ALTER DATABASE {url.database} SET timezone = 'Asia/Shanghai';
    CREATE TYPE mood AS ENUM ('calm', 'angry');
    CREATE TABLE desks (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name text, layout jsonb);
    INSERT INTO desks (name) VALUES ('Harbour');
    CREATE TABLE calls (desk_id uuid REFERENCES desks, mood mood, made_at timestamptz, id uuid
      PRIMARY KEY DEFAULT gen_random_uuid());
    INSERT INTO calls SELECT id, 'angry', '2025-06-17 00:00+08'::timestamptz + h * interval '1 hour'
      FROM desks, unnest(ARRAY[1, 5, 20]) AS h
    """
    output, domain = drafted(tmp_path, script, url.render_as_string(hide_password=False))
    assert "PGPASSWORD" in output and f":{url.password}@" not in written(domain)
    day, moods = replies(domain, "How many calls yesterday?", "How many angry calls at Harbour?")
    assert day.startswith("3 calls") and moods.startswith("3 calls")
