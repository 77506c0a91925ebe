"""The app is killed in mid-write. The next start finds all of that write or none of it."""

from contextlib import closing

from sqlalchemy import inspect, text

from assistant.engine.storage.home import open_storage
from tests.engine.storage.library_files import AT_CENTRAL, MOVE
from tests.engine.storage.revisions import shelves


def test_a_killed_import_changes_nothing_and_can_be_run_again(url, loaded, start, files):
    victim, survivor = loaded(url), start(url)
    (files[0] / "books.csv").write_text("code,title\nB3,Dracula\n")
    (files[0] / "copies.csv").write_text("book,branch,copies\nB1,CEN,9\n")
    victim.pause_in("INSERT INTO stamps", "command", "import", files[0])
    victim.kill()
    assert survivor.ask(AT_CENTRAL).text.startswith("60 ")
    assert "Dracula" not in survivor.command("export", "books").text
    assert survivor.command("import", files[0]).status == "done"
    assert survivor.ask(AT_CENTRAL).text.startswith("9 ")


def test_a_killed_action_frees_its_thread_and_the_same_yes_then_applies_once(url, loaded, start):
    victim, survivor = loaded(url), start(url)
    assert victim.ask(MOVE).status == "confirm"
    victim.pause_in("UPDATE copies", "ask", "yes")
    victim.kill()
    assert survivor.ask(AT_CENTRAL, "other").text.startswith("60 ")
    assert survivor.ask("yes").status == "answered"
    survivor.ask("yes")
    assert survivor.ask(AT_CENTRAL).text.startswith("58 ")


def test_an_action_killed_after_its_commit_is_not_applied_again(url, loaded, start):
    victim, survivor = loaded(url), start(url)
    victim.ask(MOVE)
    victim.after_next_write("die")
    victim.start("ask", "yes")
    victim.wait_for_death()
    assert "already made" in survivor.ask("yes").text
    assert survivor.ask(AT_CENTRAL).text.startswith("58 ")


def run_at_version(folder, url, version, statement):
    with (
        closing(open_storage(folder / "shelves", shelves(folder, version), url)) as storage,
        storage.data.write() as connection,
    ):
        result = connection.execute(text(statement))
        rows = [tuple(row) for row in result] if result.returns_rows else None
        return rows, [name for name in inspect(connection).get_table_names() if "tmp" in name]


def test_a_killed_upgrade_leaves_the_old_version_and_the_next_start_finishes(url, start, tmp_path):
    read = "SELECT * FROM shelves"
    run_at_version(tmp_path, url, 1, "INSERT INTO shelves VALUES ('A')")
    victim = start(url)
    victim.pause_in("UPDATE shelves_version", "call", run_at_version, tmp_path, url, 2, read)
    victim.kill()
    assert run_at_version(tmp_path, url, 1, read) == ([("A",)], [])
    assert run_at_version(tmp_path, url, 2, read) == ([("A", 30)], [])


def test_a_kill_during_the_first_start_is_mended_by_the_next(url, start, files):
    for statement, arguments in [
        ("CREATE TABLE loans", ["command", "import", files[0]]),
        ("INSERT INTO store_migrations VALUES (2)", ["ask", AT_CENTRAL]),
    ]:
        victim = start(url)
        victim.pause_in(statement, *arguments)
        victim.kill()
        assert start(url).command("import", files[0]).status == "done"
    assert start(url).ask(AT_CENTRAL).text.startswith("60 ")
