"""Follows docs/tutorial.md to the letter: its files, its edits and its commands."""

import re
import runpy
import shlex
from pathlib import Path

from click.testing import CliRunner

from assistant.cli import main

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
BLOCK = re.compile(r"^(?:(?:In )?`([^`\n]+)`:?\n\n)?```(\w+)\n(.*?)^```$", re.M | re.S)


def edit(path, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    old, new = old.rstrip(), new.rstrip()  # An edit may show only the start of a long line.
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    path.write_text(text.replace(old, new), encoding="utf-8")


def run(command, monkeypatch, capsys):
    program, *arguments = shlex.split(command)
    if program == "export":
        monkeypatch.setenv(*arguments[0].split("="))
    elif program == "python":
        runpy.run_path(arguments[0])
    else:
        assert program == "assistant"
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"{command}\n{result.output}"
        return result.stdout
    return capsys.readouterr().out


def test_every_step_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, checked = TUTORIAL.read_text(encoding="utf-8"), 0
    for name, kind, body in BLOCK.findall(page):
        if kind == "diff":
            edit(Path(name), body)
        elif kind != "console":
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(body, encoding="utf-8")
        for step in re.split(r"^\$ ", body, flags=re.M)[1:] if kind == "console" else ():
            command, _, shown = step.partition("\n")
            printed = run(command, monkeypatch, capsys)
            if shown:
                assert printed.startswith(shown.rstrip()), f"{command}\n{printed}"
                checked += 1
    assert checked == page.count("\n$ assistant ask") + 2
