"""Saves a home's databases to one zip file, and puts them back. The home may be in use."""

import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import inspect, select, table

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.faults import Damaged, busy, damaged
from assistant.engine.storage.home import DATA_FILE, STATE_FILE, file_url, make_writable

SETTINGS_FILE = "assistant.toml"
_MARK = b"inventory-assistant backup 1"
# No member's name can lead out of the folder that it is unpacked in.
_MEMBER = re.compile(rf"{SETTINGS_FILE}|(?!\.\.?/)[^/\\:]+/({DATA_FILE}|{STATE_FILE})")


def save(home: Path, archive: Path) -> list[str]:
    """Returns the stores' names. The vector index is left out, because it is rebuilt."""
    stores = store_names(home)
    if not stores:
        raise AssistantError(f"There is nothing to back up in {home}.")
    if archive.exists():
        raise AssistantError(f"{archive} exists already. Choose another name.")
    with _scratch(archive.parent) as scratch:
        whole = scratch / "backup.zip"
        # It holds conversations and password hashes.
        whole.touch(mode=0o600)
        with zipfile.ZipFile(
            whole, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as packed:
            packed.comment = _MARK
            # The state goes first, so that each write that it says was confirmed is in the data.
            names = [f"{store}/{file}" for store in stores for file in (STATE_FILE, DATA_FILE)]
            for name in (name for name in names if (home / name).exists()):
                _copy(home / name, copy := scratch / "copy.db")
                packed.write(copy, name)
                copy.unlink()
            if (home / SETTINGS_FILE).exists():
                packed.write(home / SETTINGS_FILE, SETTINGS_FILE)
        with whole.open("rb+") as file:
            os.fsync(file.fileno())
        whole.rename(archive)
    return stores


@contextmanager
def unpacked(archive: Path, home: Path) -> Iterator[Path]:
    """A temporary folder that is laid out like a home."""
    make_writable(home)
    with _scratch(home) as scratch:
        try:
            with zipfile.ZipFile(archive) as packed:
                if packed.comment != _MARK or not all(map(_MEMBER.fullmatch, packed.namelist())):
                    raise zipfile.BadZipFile("it was not made by this version's `assistant backup`")
                packed.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise AssistantError(f"{archive} is damaged or is not a backup: {error}.") from error
        yield scratch


def put_back(source: Path, home: Path) -> list[Path]:
    """Each database changes in one transaction. Returns where their old contents were put."""
    kept = []
    suffix = f".before-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
    for path in sorted(source.glob("*/*.db")):
        target = home / path.relative_to(source)
        target.parent.mkdir(exist_ok=True)
        if has_rows(target):
            kept.append(_set_aside(target, target.with_suffix(suffix)))
        _copy(path, target)
    if (source / SETTINGS_FILE).exists() and not (home / SETTINGS_FILE).exists():
        (home / SETTINGS_FILE).touch(mode=0o600)
        shutil.copyfile(source / SETTINGS_FILE, home / SETTINGS_FILE)
    return kept


def store_names(home: Path) -> list[str]:
    return sorted(path.parent.name for path in home.glob(f"*/{STATE_FILE}"))


def has_rows(path: Path) -> bool:
    """A damaged file counts, since something may yet be saved from it."""
    if not path.exists():
        return False
    try:
        with closing(Database(file_url(path))) as database, database.read() as connection:
            return any(
                connection.scalar(select(1).select_from(table(name)).limit(1))
                for name in inspect(connection).get_table_names()
                if not name.endswith(("_version", "_migrations"))
            )
    except Damaged:
        return True


def _set_aside(path: Path, kept: Path) -> Path:
    try:
        _copy(path, kept)
    except Damaged:
        for end in ("", "-wal", "-shm"):
            if (part := Path(f"{path}{end}")).exists():
                part.replace(f"{kept}{end}")
    return kept


def _copy(source: Path, target: Path) -> None:
    """SQLite's online backup: it reads one snapshot, and holds up no writer."""
    with (
        closing(Database(file_url(source))) as old,
        closing(Database(file_url(target))) as new,
        old.read() as connection,
    ):
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise damaged(str(source))
        driver: Any = connection.connection.driver_connection
        with new.driver(writing=True) as other:
            driver.backup(other, progress=partial(_give_up_if_busy, target))


def _give_up_if_busy(target: Path, status: int, *_: int) -> None:
    """Left to itself, `backup` waits for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise busy(str(target))


@contextmanager
def _scratch(beside: Path) -> Iterator[Path]:
    """On the disk that the result goes to: the system's temporary folder may be small."""
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=beside) as folder:
            yield Path(folder)
    except OSError as error:
        raise AssistantError(f"Cannot write to {beside}: {error.strerror}.") from error
