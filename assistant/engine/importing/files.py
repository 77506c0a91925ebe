"""Finds the files to import, and opens each by what it holds, whatever it is called."""

import codecs
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.text import find_encoding
from assistant.engine.importing import workbooks
from assistant.engine.importing.delimited import MOST_TEXT_BYTES, open_delimited, too_large
from assistant.engine.importing.sheets import Sheet
from assistant.engine.importing.vocabulary import ImportVocabulary

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".gz")
_MOST_MEMBERS = 10_000
_UTF8_NAME = 0x800
_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|html|head|meta|body|style|table|workbook)", re.I)


def find_files(paths: Iterable[Path], stack: ExitStack) -> list[Path]:
    """In the order given, and in a folder by name with numbers in order: later files win."""
    found: list[Path] = []
    for path in dict.fromkeys(paths):
        if folder := path if path.is_dir() else _unzipped(path, stack):
            inside = [
                p for p in folder.rglob("*") if _is_table(p.relative_to(folder)) and p.is_file()
            ]
            if not inside:
                raise AssistantError(f"{path} holds no CSV, TSV, XLSX or XLS file.")
            found += sorted(inside, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)))
        elif path.is_file():
            found.append(path)
        else:
            raise AssistantError(f"There is no file or folder at {path}.")
    return list(dict.fromkeys(found))


def _unzipped(path: Path, stack: ExitStack) -> Path | None:
    """A temporary folder with the tables of a zip. None for any other file, or a workbook."""
    if not zipfile.is_zipfile(path):
        return None
    try:
        with zipfile.ZipFile(path, metadata_encoding=_names_encoding(path)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return None
            members = [each for each in archive.infolist() if _is_table(Path(each.filename))]
            if sum(each.file_size for each in members) > MOST_TEXT_BYTES:
                raise too_large(path, MOST_TEXT_BYTES)
            if len(members) > _MOST_MEMBERS:
                raise AssistantError(f"{path.name} holds more than {_MOST_MEMBERS:,} files.")
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for member in members:
                archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        if path.suffix.lower() != ".zip":
            return None  # A damaged workbook, which its reader names.
        cause = "it has a password" if "password" in str(error) else error
        raise AssistantError(f"Cannot unpack {path.name}: {cause}.") from error
    return folder


def _names_encoding(path: Path) -> str | None:
    """Windows writes a zip's names in its own code page, and a name can date or title a file."""
    with zipfile.ZipFile(path) as archive:
        unmarked = (each for each in archive.infolist() if not each.flag_bits & _UTF8_NAME)
        return find_encoding("\n".join(each.filename for each in unmarked).encode("cp437"))


def _is_table(path: Path) -> bool:
    # Excel leaves ~$ files beside open workbooks.
    hidden = any(part.startswith((".", "~$")) for part in path.parts)
    return path.suffix.lower() in SUFFIXES and not hidden


def open_sheets(
    path: Path, encoding: str | None, vocabulary: ImportVocabulary, stack: ExitStack
) -> list[Sheet]:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(512).removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise AssistantError(f"Cannot read {path}: {error.strerror}.") from error
    zipped, binary = start.startswith(b"PK\x03\x04"), start.startswith(b"\xd0\xcf\x11\xe0")
    workbook = zipped or binary or _MARKUP.match(start)
    limit = workbooks.MOST_WORKBOOK_BYTES if workbook else MOST_TEXT_BYTES
    if size > limit:
        raise too_large(path, limit)
    if start.startswith(b"%PDF"):
        raise AssistantError(f"{path.name} is a PDF. Add documents with `assistant docs add`.")
    if not workbook:
        return [open_delimited(path, encoding, vocabulary.count_known)]
    if zipped:
        sheets = workbooks.open_xlsx(path, stack)
    else:
        sheets = workbooks.open_xls(path) if binary else workbooks.open_markup(path, encoding)
    if not sheets:
        raise AssistantError(f"{path.name} holds no table.")
    return sheets if len(sheets) > 1 else [replace(sheets[0], tab="")]
