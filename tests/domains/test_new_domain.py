"""`assistant new-domain`, finding a domain, and the report on a domain's mistakes."""

import json
import os
import shutil
from pathlib import Path

import pytest

from assistant.domains import find_domain
from assistant.engine.core.errors import AssistantError, DeclarationError


@pytest.fixture
def folder(command):
    assert command("new-domain", "supplies").exit_code == 0
    return Path("supplies").absolute()


def change(path, old, new):
    """Returns the number of the line that was changed."""
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return text[: text.index(old)].count("\n") + 1


def reply(command, domain, message):
    return json.loads(command("--domain", domain, "ask", message, "--json").stdout)


def test_a_new_domain_passes_its_own_eval_and_demo(command, folder):
    for arguments in (("eval", "--least-right", "1"), ("demo", "all")):
        result = command("--domain", "supplies", *arguments)
        assert result.exit_code == 0, result.output


def test_a_domain_is_found_by_name_by_folder_or_by_file(folder):
    ways = ("supplies", "./supplies/", str(folder), str(folder / "__init__.py"))
    assert {find_domain(way).name for way in ways} == {"supplies"}


def test_a_domain_may_have_the_name_of_a_python_module(command):
    command("new-domain", "json")
    assert find_domain("json").name == "json"
    assert __import__("json") is json


@pytest.mark.parametrize("name", ["Bike Hire", "../up", "1st", "", "library", "supplies-demo"])
def test_a_bad_name_writes_nothing(command, tmp_path, name):
    assert command("new-domain", name).exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_an_existing_folder_is_left_as_it_is(command, folder):
    (folder / "tables.py").write_text("mine")
    assert "already exists" in command("new-domain", "supplies").output
    assert (folder / "tables.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("libary", "Did you mean 'library'?"),
        ("suplies", "Did you mean 'supplies'?"),
        ("supplies/data", "needs a folder with an __init__.py"),
        ("no/such/place", "There is no domain at"),
    ],
)
def test_a_domain_that_is_not_found_says_why(folder, name, says):
    with pytest.raises(AssistantError) as raised:
        find_domain(name)
    assert says in str(raised.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("measures.py", "stock.c.on_hand),", "stock.c.onhand),", "Did you mean 'on_hand'?"),
        ("measures.py", 'shows=("on_hand",)', 'shows=("onhand",)', "Did you mean 'on_hand'?"),
        ("measures.py", 'shows=("on_hand",)', 'shows=("on_hand")', "needs a comma"),
        ("measures.py", 'grain=("item", "site")', 'grain=("item", "sites")', "mean 'site'?"),
        ("measures.py", "STOCK, stock.c.on_hand)", "STOCK, usage.c.used)", "it reads usage"),
        ("measures.py", "stock.c.on_hand),", "stock.c.on_hand, default_days=7),", "has no date"),
        ("measures.py", "usage.c.used,", 'usage.c.used, "mony",', "Did you mean 'money'?"),
        ("measures.py", "scope: stock.c.on_hand", "scope: stock.c.onhand", "mean 'on_hand'?"),
        ("measures.py", "MEASURES = (", "MEASURES = = (", "SyntaxError"),
        ("measures.py", "from .facts", "from facts", "with a dot"),
        ("facts.py", '{"item": usage', '{"items": usage', "Did you mean 'item'?"),
        ("facts.py", "date=usage.c.date", "date=usage.c.used", "must be of type Date"),
        ("facts.py", "sites.c.aliases)", 'sites.c.aliases, via="item")', "set link"),
        ("facts.py", 'Dimension("site"', 'Dimension("month"', "already in use"),
        ("records.py", 'dimension="item"', 'dimension="items"', "Did you mean 'item'?"),
        ("actions.py", '"site", "quantity"', '"site", "quantiy"', "Did you mean 'quantity'?"),
        ("data/replies/replies.toml", "many {item}", "many {itm}", "Did you mean 'item'?"),
        ("data/replies/replies.toml", "preview.zh", "preview.cn", "not a valid language"),
        ("data/replies/replies.toml", "{value} used", "{valeu} used", "Did you mean 'value'?"),
        ("data/replies/replies.toml", 'used = { en = "{', 'usd = { en = "{', "mean 'used'?"),
        ("data/replies/replies.toml", "[n:item|", "[count:item|", "not a valid value"),
        ("data/replies/replies.toml", "next.on_hand", "next.onhand", "Did you mean 'on_hand'?"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(folder, file, old, new, says):
    line = change(folder / file, old, new)
    with pytest.raises(DeclarationError) as raised:
        find_domain("supplies")
    assert f"{folder / file}, line {line}: " in str(raised.value)
    assert says in str(raised.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("__init__.py", '"supplies"', '"library"', "taken by a shipped domain"),
        ("__init__.py", "DOMAIN = ", "MINE = ", "must define DOMAIN"),
        ("__init__.py", "Schema(NAME, metadata)", "None", "only reads"),
        ("__init__.py", "tools=TOOLS", "tools=(TOOLS[0])", "needs a comma"),
        ("data/words/words.toml", "site = ", "sites = ", "Did you mean 'site'?"),
        ("data/words/words.toml", '"price|cost|单价|价格|多少钱"', '["price"]', "as one string"),
        ("data/examples/en.txt", "[used follow]", "[usd follow]", "Did you mean 'used'?"),
        ("data/demo/stock.csv", "minimum", "minimun", "Did you mean 'minimum'?"),
        ("data/demo/stock.csv", "120", "lots", "on_hand must be a number"),
    ],
)
def test_the_command_names_the_file_of_a_mistake(command, folder, file, old, new, says):
    change(folder / file, old, new)
    result = command("--domain", "supplies", "ask", "hello")
    assert result.exit_code == 1
    assert str(folder / file) in result.output
    assert says in result.output


def test_a_template_in_one_language_serves_for_both(folder):
    change(folder / "data/replies/replies.toml", ', zh = "站点"', "")
    assert find_domain("supplies").templates["label.site"]["zh"] == "site"


def test_domains_in_one_home_share_neither_data_nor_documents(command, folder):
    command("new-domain", "other")
    Path("stock.csv").write_text("item,site,on_hand\nGloves,Harbour,7\n")
    Path("rules.md").write_text("# Purchases\n\nThe treasurer must approve any purchase.\n")
    assert command("--domain", "supplies", "import", "stock.csv").exit_code == 0
    assert command("--domain", "supplies", "docs", "add", "rules.md").exit_code == 0

    for domain, figure, document in (
        ("supplies", "7", "rules.md"),
        ("other", "150", "handbook.md"),
    ):
        assert reply(command, domain, "How many gloves do we have?")["text"].split()[0] == figure
        sources = reply(command, domain, "Who approves a purchase?")["sources"]
        assert {source["document"] for source in sources} == {document}


def test_a_store_is_kept_for_the_first_domain_of_its_name(command, folder):
    shutil.copytree(folder, "copy")
    assert command("--domain", "supplies", "docs", "list").exit_code == 0
    refused = command("--domain", "copy", "docs", "list")
    assert refused.exit_code == 1
    assert "belongs to another domain called 'supplies'" in refused.output

    Path(os.environ["ASSISTANT_HOME"], "supplies", "domain.txt").unlink()
    assert command("--domain", "copy", "docs", "list").exit_code == 0
    assert command("--domain", "supplies", "docs", "list").exit_code == 1
