import pytest
from click.testing import CliRunner

from assistant.cli import main


@pytest.fixture
def docs(tmp_path):
    env = {"ASSISTANT_HOME": str(tmp_path / "home"), "ASSISTANT_DOMAIN": "library"}
    return lambda *words: CliRunner().invoke(main, ["docs", *map(str, words)], env=env)


def names(listing):
    return [line.split("\t")[0] for line in listing.stdout.splitlines()]


def test_documents_are_added_listed_and_removed(docs, folder):
    added = docs("add", folder)
    assert added.exit_code == 0
    assert added.stdout == "Added: loans.md, 2 sections\nAdded: 馆舍.md, 2 sections\n"
    assert docs("remove", folder / "loans.md").stdout == "Removed: loans.md\n"
    assert names(docs("list")) == ["馆舍.md"]


def test_a_broken_file_fails_the_command_after_the_others_have_loaded(docs, folder):
    (folder / "a.docx").write_text("not Word")
    added = docs("add", folder)
    assert added.exit_code == 1
    assert added.stderr.startswith("Could not add a.docx: it is broken")
    assert names(docs("list")) == ["loans.md", "馆舍.md"]


def test_one_unknown_name_removes_nothing(docs, folder):
    docs("add", folder)
    removed = docs("remove", "loans.md", "lones.md")
    assert removed.exit_code == 1
    assert "no document named lones.md" in removed.stderr
    assert names(docs("list")) == ["loans.md", "馆舍.md"]


def test_file_names_are_printed_without_their_escape_codes(docs, tmp_path):
    (folder := tmp_path / "odd").mkdir()
    (folder / "a\x1b]0;title\x07\x1b[2J.md").write_text("Dogs wait outside.")
    (folder / "b\x1b]0;title\x07\nc.md").write_text("")
    added = docs("add", folder)
    assert added.stdout == "Added: a.md, 1 section\n"
    assert added.stderr == "Could not add b c.md: it has no text.\n"
    assert names(docs("list")) == ["a.md"]
    assert docs("remove", "a.md").stdout == "Removed: a.md\n"
