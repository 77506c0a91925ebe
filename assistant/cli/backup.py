"""`assistant backup` and `assistant restore`."""

from contextlib import closing
from pathlib import Path

import click

from assistant import bootstrap
from assistant.engine.core.errors import AssistantError
from assistant.engine.domain.domain import Domain
from assistant.engine.storage import backups
from assistant.engine.storage.backend import parse_url
from assistant.engine.storage.database import Database
from assistant.engine.storage.home import DATA_FILE, STATE_FILE, file_url, open_storage
from assistant.engine.storage.schema import migrate
from assistant.engine.storage.tables import STATE
from assistant.settings import Settings


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def backup(settings: Settings, file: Path) -> None:
    """Save the home's data, documents, conversations, memories and logins to FILE.

    The home may be in use.
    """
    if settings.database_url and bootstrap.load_domain(settings).schema:
        raise AssistantError(
            "The data is at ASSISTANT_DATABASE_URL and not in the home. Back it up with that "
            "database's own tool, such as pg_dump, or unset the URL to back up the home."
        )
    stores = backups.save(settings.home, file)
    click.echo(f"Saved {', '.join(stores)} to {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside what the home holds now.")
@click.pass_obj
def restore(settings: Settings, file: Path, replace: bool) -> None:
    """Fill the home from FILE, or an empty PostgreSQL database at ASSISTANT_DATABASE_URL."""
    domain = bootstrap.load_domain(settings)
    with backups.unpacked(file, settings.home) as source:
        if settings.database_url and domain.schema:
            _into_server(source, settings, domain)
        else:
            _into_home(source, settings.home, domain, replace)


def _into_home(source: Path, home: Path, domain: Domain, replace: bool) -> None:
    stores = backups.store_names(source)
    for store in stores:
        _bring_up(source / store, domain)
        used = any(backups.has_rows(home / store / file) for file in (DATA_FILE, STATE_FILE))
        # Merely starting the app fills the demo store, which is no reason to refuse.
        if used and not replace and not store.endswith("-demo"):
            raise AssistantError(
                f"{home / store} holds data already, so nothing was restored. "
                "Add --replace to set that aside, or choose another home."
            )
    for kept in backups.put_back(source, home):
        click.echo(f"Kept what was there as {kept}")
    click.echo(f"Restored {', '.join(stores)} to {home}.")


def _bring_up(folder: Path, domain: Domain) -> None:
    """A running app never meets an old format, and a newer one is refused before any change."""
    if domain.schema and folder.name in (domain.name, f"{domain.name}-demo"):
        open_storage(folder, domain.schema).close()
    else:
        with closing(Database(file_url(folder / STATE_FILE))) as state:
            migrate(state, STATE)


def _into_server(source: Path, settings: Settings, domain: Domain) -> None:
    from assistant.engine.storage.moving import move

    assert settings.database_url and domain.schema
    if parse_url(settings.database_url).get_backend_name() == "sqlite":
        raise AssistantError("A backup goes into a home or into PostgreSQL. Unset the SQLite URL.")
    stores = [name for name in backups.store_names(source) if not name.endswith("-demo")]
    if domain.name not in stores:
        held = ", ".join(stores) or "only the demo"
        raise AssistantError(f"The backup has no {domain.name} store. It holds: {held}.")
    with (
        closing(open_storage(source / domain.name, domain.schema)) as old,
        closing(bootstrap.open_own_storage(settings, domain)) as new,
    ):
        rows = move(old, new, domain.schema)
        click.echo(f"Restored {domain.name} to {new.data.backend.place}: {rows:,} rows.")
    for other in sorted(set(stores) - {domain.name}):
        click.echo(f"The backup also holds {other}. To restore it, run this with --domain {other}.")
