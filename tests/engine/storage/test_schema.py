from contextlib import closing

import pytest
from sqlalchemy import text

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import JOURNAL, STATE
from tests.engine.storage.revisions import differences, shelves


def run(database, statement):
    with database.write() as connection:
        result = connection.execute(text(statement))
        return result.all() if result.returns_rows else None


@pytest.mark.parametrize("schema", [JOURNAL, STATE], ids=lambda schema: schema.name)
def test_the_revisions_make_the_declared_tables(url, tmp_path, schema):
    with closing(Database(url or f"sqlite:///{tmp_path / 'new.db'}")) as database:
        assert differences(database, schema) == []


@pytest.mark.parametrize("first", [0, 1], ids=["before any revision", "from a revision"])
def test_an_upgrade_keeps_the_data(opened, tmp_path, first):
    run(opened(schema=shelves(tmp_path, first)).data, "INSERT INTO shelves VALUES ('A')")
    upgraded = opened(schema=shelves(tmp_path, 2))
    assert run(upgraded.data, "SELECT * FROM shelves") == [("A", 30)]


@pytest.mark.parametrize("mine", [0, 1])
def test_a_newer_domain_format_is_refused(opened, tmp_path, mine):
    opened(schema=shelves(tmp_path, 2))
    with pytest.raises(AssistantError, match=r"newer version.*shelves format 0002"):
        opened(schema=shelves(tmp_path, mine))


def test_a_newer_state_is_refused_before_the_data_is_upgraded(opened, tmp_path):
    old = opened(schema=shelves(tmp_path, 1))
    run(old.state, "UPDATE state_version SET version_num = '9999'")
    with pytest.raises(AssistantError, match=r"newer version.*state format 9999"):
        opened(schema=shelves(tmp_path, 2))
    assert run(old.data, "SELECT * FROM shelves_version") == [("0001",)]
