"""Brings a database up to a set of tables, through Alembic."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, insert, inspect, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database


@dataclass(frozen=True)
class Schema:
    """Tables that are versioned together.

    `migrations` holds Alembic revisions in files named `<revision>_<what>.py`, where revisions
    are 0001, 0002 and so on. Without any, missing tables are created and none is changed.
    """

    name: str
    metadata: MetaData
    migrations: Path | None = None

    @cached_property
    def version_table(self) -> Table:
        version = Column("version_num", String(32), primary_key=True)
        return Table(f"{self.name}_version", MetaData(), version)

    @property
    def revisions(self) -> list[str]:
        files = self.migrations.glob("[0-9]*.py") if self.migrations else ()
        return sorted(path.name.split("_")[0] for path in files)


def migrate(database: Database, *schemas: Schema) -> None:
    """Upgrade in one transaction, so that a kill leaves the old version or the new one."""
    if is_current(database, *schemas):
        return
    with database.write() as connection:
        database.backend.create_schema(connection)
        # Asked again, because another process may have been first.
        for schema in _behind(connection, schemas):
            _bring_up(connection, schema)


def is_current(database: Database, *schemas: Schema) -> bool:
    """Raises AssistantError if a newer version of the assistant has written to the database."""
    with database.read() as connection:
        return not _behind(connection, schemas)


def upgrade(connection: Connection, schema: Schema, revision: str = "head") -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "schema": schema})
    config.set_main_option("script_location", "assistant.engine.storage:migrations")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(schema.migrations).replace("%", "%%"))
    command.upgrade(config, revision)


def _bring_up(connection: Connection, schema: Schema) -> None:
    present = set(inspect(connection).get_table_names())
    if not schema.revisions:
        schema.metadata.create_all(connection)
    elif schema.version_table.name in present:
        upgrade(connection, schema)
    elif present.isdisjoint(schema.metadata.tables):
        # A new store is made as it is declared, which spares a first start the whole history.
        schema.metadata.create_all(connection)
        _set_version(connection, schema, schema.revisions[-1])
    else:
        # Tables from before a domain had any revision are what its first one describes.
        _set_version(connection, schema, schema.revisions[0])
        upgrade(connection, schema)


def _set_version(connection: Connection, schema: Schema, version: str) -> None:
    schema.version_table.create(connection)
    connection.execute(insert(schema.version_table).values(version_num=version))


def _behind(connection: Connection, schemas: tuple[Schema, ...]) -> list[Schema]:
    present = set(inspect(connection).get_table_names())
    return [
        schema
        for schema in schemas
        if _version(connection, schema, present) != max(schema.revisions, default=None)
        or not (schema.revisions or present.issuperset(schema.metadata.tables))
    ]


def _version(connection: Connection, schema: Schema, present: set[str]) -> str | None:
    if schema.version_table.name not in present:
        return None
    version: str | None = connection.scalar(select(schema.version_table))
    if version is not None and version not in schema.revisions:
        raise AssistantError(
            f"This data was written by a newer version of the assistant ({schema.name} format "
            f"{version}; this one reads up to {max(schema.revisions, default='0000')}). "
            "Upgrade to open it. Nothing was changed."
        )
    return version
