"""Sorts uploaded files into tables and documents, and tries or loads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection

from assistant.engine.core.errors import AssistantError, PassingFault
from assistant.engine.importing.importer import import_files
from assistant.engine.importing.options import ImportOptions
from assistant.engine.importing.summary import Summary
from assistant.engine.importing.undo import UndoLog
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.knowledge.loaders import READERS
from ui.changes import Changes, find_changes
from ui.documents import NewDocument, read_documents
from ui.site import Site, Visit

_LINES_SNIFFED = 5


@dataclass(frozen=True)
class Upload:
    """What became of some files, or what would."""

    tables: Summary | None = None
    changes: list[Changes] = field(default_factory=list)
    documents: list[NewDocument] = field(default_factory=list)
    # Why nothing was loaded.
    problem: str = ""

    @property
    def ready(self) -> bool:
        new = any(each.status != "unchanged" or each.replaces for each in self.documents)
        return not self.problem and bool(new or (self.tables and self.tables.changed))


def take(
    site: Site,
    visit: Visit,
    paths: Sequence[Path],
    options: ImportOptions,
    replacing: Sequence[tuple[str, str]] = (),
) -> Upload:
    """Always into the user's own store. One bad file keeps all of them out.

    `replacing` pairs a document's name with that of the older copy which is to go.
    """
    services = visit.runner.services
    imports, tables = services.domain.imports, tables_among(site, paths)
    documents, summary = [path for path in paths if path not in tables], None
    changes: list[Changes] = []

    def preview(connection: Connection, undo: UndoLog) -> None:
        changes.extend(find_changes(imports, connection, undo) if imports else ())

    try:
        read = read_documents(site.own, visit, documents)
        read = [replace(each, replaces=(each.name, each.older) in replacing) for each in read]
        if imports and tables:
            today, user = services.today(), visit.login.name
            summary = import_files(
                site.own, imports, tables, options, today=today, user=user, preview=preview
            )
        if documents and not options.dry_run:
            read = _add(site, documents, read)
    except (AssistantError, PassingFault) as error:
        problem = str(error)
        for path in paths:  # The server's folders mean nothing to the user.
            problem = problem.replace(str(path), path.name)
        return Upload(problem=problem)
    return Upload(summary, changes, read)


def tables_among(site: Site, paths: Sequence[Path]) -> list[Path]:
    return [path for path in paths if site.domain.imports and not _is_document(path)]


def _is_document(path: Path) -> bool:
    """A .txt file is a table when its first lines all have as many tabs, commas or the like."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in READERS
    with path.open("rb") as file:
        lines = [line for line in file.read(65536).splitlines() if line.strip(b"\0 ")]
    counts = ({line.count(mark) for line in lines[:_LINES_SNIFFED]} for mark in b"\t,;|")
    return len(lines) < 2 or not any(len(each) == 1 and each != {0} for each in counts)


def _add(site: Site, paths: Sequence[Path], read: list[NewDocument]) -> list[NewDocument]:
    """The documents are indexed at the next search, so this needs no model."""
    own = KnowledgeBase(site.own, None, ())
    failed = {each.name for each in own.add(paths) if each.status == "failed"}
    for older in {each.older for each in read if each.replaces and each.name not in failed}:
        own.remove(older)
    return [replace(each, status="failed") if each.name in failed else each for each in read]
