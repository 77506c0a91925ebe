"""The README, the reference and the architecture page say what the code does."""

import re
from pathlib import Path
from typing import get_args

import click
import pytest

import assistant
from assistant.cli import main
from assistant.engine.core.reply import Reply, Status
from assistant.settings import Settings
from tests.scripted import COPIES_CALL, model

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def rows(page, heading):
    """The rows of a section's tables: the code in each one's first cell, and its other cells."""
    section = read(f"docs/{page}.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(r"^\| `(.+?)`[ *]*\|(.*)\|$", section, re.MULTILINE)
    return {name: [cell.strip() for cell in rest.split("|")] for name, rest in found}


def commands(group, path):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_the_diagram_is_the_compiled_graph(runner):
    drawn = re.findall(r"(\w+) (-->|-\.->)(?:\|.+\|)? (\w+)", read("docs/architecture.md"))
    names = {"START": "__start__", "END": "__end__"}
    assert {(names.get(a, a), names.get(b, b), arrow == "-.->") for a, arrow, b in drawn} == {
        (edge.source, edge.target, edge.conditional) for edge in runner.graph.get_graph().edges
    }


RECIPES = re.findall(r"\n## (.+)\n\n```python\n((?s:.+?))```", read("docs/recipes.md"))
BY_NAME = {**COPIES_CALL, "args": {**COPIES_CALL["args"], "filters": ["book=Moby Dick"]}}
SCRIPTS = {
    "Your own model": [COPIES_CALL],
    "Your own tool": [{"name": "opening_hours", "args": {"day": "Sunday"}}, "From 10 to 16."],
    "As tools of another agent": [BY_NAME, "We have 11."],
}


def test_every_recipe_is_found():
    assert len(RECIPES) == read("docs/recipes.md").count("```python") > len(SCRIPTS)


@pytest.mark.parametrize(("title", "code"), RECIPES, ids=[title for title, _ in RECIPES])
def test_a_recipe_runs(title, code):
    exec(code, {"model": model(*SCRIPTS.get(title, ()))})


def test_every_setting_is_listed_with_its_flag_and_default():
    listed = rows("reference", "Settings")
    assert set(listed) == set(Settings.model_fields)
    flags = {option.name: f"`{option.opts[0]}`" for option in main.params}
    for name, (flag, default, _) in listed.items():
        assert flag == flags.get(name, "")
        if isinstance(value := Settings.model_fields[name].default, int | float | str):
            assert default == f"`{value}`"


def test_every_command_is_listed_with_its_options():
    listed = {
        re.match(r"[a-z -]+", usage)[0].strip(): set(re.findall(r"--[\w-]+", options))
        for usage, (options, _) in rows("reference", "Commands").items()
    }
    assert listed == {
        name: {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        for name, command in commands(main, "assistant")
    }


def test_every_field_and_status_of_a_reply_is_listed():
    assert set(rows("reference", "The reply object")) == {*Reply.model_fields, *get_args(Status)}


def test_the_whole_api_is_listed_and_its_example_runs():
    members = [name for name in vars(assistant.Assistant) if not name.startswith("_")]
    listed = {re.search(r"\.(\w+)", name)[1] for name in rows("reference", "The Python API")}
    assert listed == {*assistant.__all__, *members}
    exec(re.search(r"```python\n(.+?)```", read("docs/reference.md"), re.DOTALL)[1], {})


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
