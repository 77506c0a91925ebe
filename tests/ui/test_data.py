"""Loading files through the data tab's handlers. No browser is needed."""

import ast
import html
import re
from contextlib import closing
from pathlib import Path

import gradio as gr
import pytest
from sqlalchemy import text
from starlette.requests import Request

import assistant
from assistant.bootstrap import open_own_storage
from assistant.domains import find_domain
from assistant.engine.importing.history import past_imports, undo_import
from assistant.engine.importing.importer import import_files
from assistant.hosting import Host
from assistant.settings import load_settings
from tests.backends import home_url
from tests.conftest import TODAY
from tests.ui.conftest import opened
from ui.data import Data
from ui.import_wording import catalogue

STOCK = "sku,name,location,on hand\nJ1,Fig Jam,Quay,12\nT1,Tea,Quay,30\n"
SALES = "date,sku,location,quantity\n"
RULES = "# Returns\n\nCustomers can return unopened goods within {} days, if they have a receipt."


class Tab:
    """Holds what a browser would: the files, the picks and the report."""

    def __init__(self, served, folder):
        self.site, self._folder, self.language = served.site, folder, "en"
        with gr.Blocks(analytics_enabled=False):
            self.data = Data(served.site)

    @property
    def request(self):
        headers = [(b"accept-language", self.language.encode())]
        return gr.Request(Request({"type": "http", "headers": headers}))

    def drop(self, *files):
        self.files = []
        for name, content in files:
            folder = self._folder / str(len(list(self._folder.iterdir())))
            folder.mkdir()
            (folder / name).write_text(content, encoding="utf-8")
            self.files.append(str(folder / name))
        return self._shown([*self.data.preview(self.files, self.request)][-1])

    def pick(self, sheet, key, value="yes"):
        event = gr.EventData(None, {"sheet": sheet, "key": key, "value": value})
        return self._shown(self.data.choose(self.files, self.answers, event, self.request))

    def load(self):
        digest = re.search(r'"confirm" data-value="(\w+)', self.report)[1]
        event = gr.EventData(None, {"value": digest})
        return self._shown([*self.data.load(self.files, self.answers, event, self.request)][-1])

    def undo_button(self):
        listed = self.data.show(self.request)[self.data.holdings]
        event = gr.EventData(None, {"value": re.search(r'"decide" data-value="(.+?)"', listed)[1]})
        return lambda: self.data.undo([], {}, event, self.request)[self.data.holdings]

    def rows(self, sql):
        with self.site.own.data.read() as connection:
            return [tuple(row) for row in connection.execute(text(sql))]

    def _shown(self, updates):
        self.report = updates[self.data.report]
        self.answers = updates.get(self.data.answers, {})
        shown = " ".join(html.unescape(re.sub(r"<.*?>", " ", self.report)).split())
        assert not re.search(r"--\w|[a-z]_[a-z]", shown)
        assert str(self._folder) not in self.report
        return shown


@pytest.fixture(scope="module")
def _store(tmp_path_factory):
    """Has stock from the start, so that the demo is never made."""
    home, domain = tmp_path_factory.mktemp("home"), find_domain("retail")
    settings = load_settings({"home": home, "database_url": home_url(home)})
    (file := tmp_path_factory.mktemp("first") / "stock.csv").write_text(STOCK)
    with closing(open_own_storage(settings, domain)) as own:
        import_files(own, domain.imports, [file], today=TODAY)
    with opened(settings) as served:
        yield served


@pytest.fixture
def tab(_store, tmp_path):
    yield Tab(_store, tmp_path)
    while len(past_imports(_store.site.own)) > 1:
        undo_import(_store.site.own, _store.site.domain.imports)


def test_the_preview_shows_rows_dates_renames_new_places_and_old_and_new(tab):
    shown = tab.drop(
        ("stock.csv", "sku,name,location,on hand\nJ1,Hammer,Quay,1.5\nT1,Tea,Pier,30\n"),
        ("a.csv", SALES + "9 Jun 2025,T1,Quay,2\n2 Jun 2025,T1,Quay,1\n"),
        ("b.csv", SALES + "2025-06-09,T1,Quay,7\n"),
    )
    assert "1 would get another name J1 Fig Jam → Hammer Locations: 1 new Pier stock.csv" in shown
    assert "2 rows · 2025-06-02 to 2025-06-09" in shown
    assert "2025-06-09 T1 Quay 2 2025-06-02 T1 Quay 1" in shown
    assert "Stock: old and new Hammer · Quay Stock 12 → 1.5 These files" in shown
    assert tab.rows("SELECT name FROM products ORDER BY 1") == [("Fig Jam",), ("Tea",)]


def test_a_pick_holds_for_its_own_file(tab):
    one, two = "03/04/25,J1,Quay,1\n", "03/04/25,T1,Quay,2\n"
    assert "In uk.csv, a date" in tab.drop(
        ("uk.csv", SALES + one), ("us.csv", "Note," + SALES + "," + two)
    )
    assert "Month first" in tab.pick("uk.csv", "dates", "day")
    tab.pick("us.csv", "dates", "month")
    tab.load()
    sold = tab.rows("SELECT sku, date FROM sales ORDER BY 1")
    assert [(sku, str(day)) for sku, day in sold] == [("J1", "2025-04-03"), ("T1", "2025-03-04")]


@pytest.mark.parametrize(
    ("content", "question", "key", "value"),
    [
        ("sku,Zahl\nJ1,4\n", "哪一列是库存数量", "field:on_hand", "Zahl"),
        ("sku;On hand\nJ1;1.234\n", "数字是怎么写的", "decimals", ","),
        (
            "sku,Quay,Pier\nJ1,4,5\n",
            "“Pier”这一列是什么",
            "column:Pier",
            "on_hand@Pier",
        ),
    ],
)
def test_a_doubt_is_a_question_in_the_pages_language(tab, content, question, key, value):
    tab.language = "zh"
    assert question in tab.drop(("stock.csv", content))
    assert f'data-key="{key}"' in tab.report
    assert f'value="{value}"' in tab.report
    assert "确认导入" in tab.pick("stock.csv", key, value)


def test_files_can_be_complete_and_can_add_up(tab):
    tills = [(f"{n}.csv", f"{SALES}2025-06-09,J1,Quay,{n}\n") for n in (2, 3)]
    shown = tab.drop(("stock.csv", "sku,location,on hand\nJ1,Quay,12\n"), *tills)
    assert "files are complete" in shown
    assert "Add the files together" in shown
    assert "Tea · Quay Stock 30 → 0" in tab.pick("", "complete")
    tab.pick("", "add")
    tab.load()
    assert tab.rows("SELECT sum(on_hand), (SELECT quantity FROM sales) FROM stock") == [(12, 5)]


def test_files_load_only_as_their_dry_run_showed_them(tab):
    tab.drop(("stock.csv", "sku,location,on hand\nJ1,Quay,1\n"))
    tab.answers = {"": {"complete": "yes"}}
    assert "Nothing is written yet" in tab.load()
    assert tab.rows("SELECT sum(on_hand) FROM stock") == [(42,)]


def test_an_old_undo_button_never_undoes_another_import(tab):
    tab.drop(("stock.csv", STOCK.replace("12", "1")))
    tab.load()
    undo = tab.undo_button()
    assert "is undone" in undo()
    tab.drop(("stock.csv", STOCK.replace("12", "2")))
    tab.load()
    assert "nothing was undone" in undo()
    assert tab.rows("SELECT sum(on_hand) FROM stock") == [(32,)]


def test_documents_of_one_name_are_caught_and_a_newer_copy_can_replace_the_old(tab):
    old, new = RULES.format(30), RULES.format(45)
    assert "Two documents are named a.md" in tab.drop(("a.md", old), ("a.md", new))
    tab.drop(("a.md", old))
    tab.load()
    assert "change nothing" in tab.drop(("a.md", old))
    assert "newer copy" not in tab.drop(("a 2.md", "# Hours\n\nWe open at nine on every weekday."))
    assert "newer copy of a.md" in tab.drop(("policy.md", new))
    tab.pick("policy.md", "replace", "a.md")
    assert "replaces a.md" in tab.load()
    documents = tab.site.host.runner().services.knowledge.documents()
    assert [each.name for each in documents] == ["policy.md"]


def test_each_reworded_message_is_still_one_that_the_importer_gives():
    root, domain = Path(assistant.__file__).parent, find_domain("retail")
    sources = [*root.glob("**/import*/*.py"), root / "engine/knowledge/loaders.py"]
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_bytes())))
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    texts += [path.read_text(encoding="utf-8") for path in domain.imports.layouts.glob("*.toml")]
    written = " ".join(texts).replace("_", " ")
    for pattern, entry in catalogue(tuple(domain.folders)):
        # Some sentences are put together from parts, so a third of their phrases will do.
        runs = re.findall(r"(?=\b([a-z]+ [a-z]+ [a-z]+)\b)", entry["key"], re.IGNORECASE)
        assert sum(run in written for run in runs) >= len(runs) / 3, entry["key"]
        said = entry["en"] + entry["zh"] + entry.get("asks", "")
        assert set(re.findall(r"{(\w+)}", said)) <= set(pattern.groupindex), entry["key"]
        assert "--" not in said


def test_memories_survive_the_first_import_once_unless_they_are_about_the_demo(
    library, settings, tmp_path
):
    demo, site = library.runner, library.site
    branch = next(iter(demo.services.reader.catalogue.entities["branch"].values())).name
    for message in (
        "Remember that the van comes on Friday",
        f"Remember that {branch} has a leaking roof",
        f"My branch is {branch}",
        "Always answer in Chinese",
    ):
        demo.run(message, "t", demo.new_turn("ann"))
    assert len(demo.memories.list("ann")) == 4
    (file := tmp_path / "branches.csv").write_text("code,name\nN,North\n")
    import_files(site.own, site.domain.imports, [file], today=TODAY)
    kept = library.runner.memories
    assert [each.text for each in kept.list("ann")] == ["the van comes on Friday", "zh"]
    kept.erase("ann")
    with closing(Host(settings)) as restarted:
        assert not restarted.runner().memories.list("ann")
