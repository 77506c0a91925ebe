"""Keeps every test away from the developer's settings and data, and opens the library domain."""

import gc
import os
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import delete, insert, select

from assistant.bootstrap import open_runner
from assistant.domains.library.tables import copies
from assistant.engine.storage.tables import approvals
from assistant.settings import load_settings
from tests.backends import ON_POSTGRESQL, dropping_new_databases, open_on_server
from tests.quick_sqlite import quick_engine

TODAY = date(2025, 6, 18)
# The model cache stays the real one, so that each planner is trained once and not in every run.
_KEPT = ("ASSISTANT_CACHE",)

# As the command line does: searching the libraries' objects for garbage took a tenth of a run.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    """CI runs the skipped tests later, once it has installed and started what they need."""
    if path := os.environ.get("TEST_LIST_SKIPPED"):
        skipped = {report.nodeid for report in terminalreporter.stats.get("skipped", ())}
        Path(path).write_text("\n".join(sorted(skipped)), encoding="utf-8")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    """For the whole session, so that fixtures of any scope are covered too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("ASSISTANT_") and name not in _KEPT:
                patch.delenv(name)
        patch.setenv("ASSISTANT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ASSISTANT_EMBEDDINGS", "none")
        patch.setenv("ASSISTANT_TODAY", TODAY.isoformat())
        yield


@pytest.fixture(autouse=True)
def _own_home(_clean_environment, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session", autouse=True)
def _backend():
    """The product keeps the demo in SQLite, so its move to the back end under test is patched."""
    with pytest.MonkeyPatch.context() as patch, dropping_new_databases():
        patch.setattr("assistant.engine.storage.sqlite._engine", quick_engine)
        if ON_POSTGRESQL:
            patch.setattr("assistant.engine.domain.demo_store.open_storage", open_on_server)
        yield


@pytest.fixture(autouse=True)
def _own_databases():
    with dropping_new_databases():
        yield


@pytest.fixture
def settings(_own_home):
    """The library domain, in this test's own home. Change it with `model_copy(update=…)`."""
    return load_settings({"domain": "library"})


@pytest.fixture
def runner(settings):
    """The assistant on the library's demo data, which is in data/library/demo/."""
    runner = open_runner(settings)
    yield runner
    runner.close()


@pytest.fixture(scope="session")
def _library(_clean_environment, tmp_path_factory):
    settings = load_settings({"domain": "library", "home": tmp_path_factory.mktemp("library")})
    with closing(open_runner(settings)) as runner:
        yield runner


@pytest.fixture
def library(_library):
    """Like `runner`, but opened once. Its copies, and the threads that Chat uses, are put back."""
    data = _library.services.storage.data
    with data.read() as connection:
        rows = [row._asdict() for row in connection.execute(select(copies))]
    yield _library
    with data.write() as connection:
        connection.execute(delete(approvals))
        connection.execute(delete(copies))
        connection.execute(insert(copies), rows)
    for thread in ("t", "another"):
        _library.erase(thread)
