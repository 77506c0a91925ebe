"""Sorts uploaded files into tables and documents, and tries or loads them."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from assistant.engine.core.errors import AssistantError, PassingFault
from assistant.engine.importing.importer import import_files
from assistant.engine.importing.options import ImportOptions
from assistant.engine.importing.summary import Summary
from assistant.engine.knowledge.base import KnowledgeBase, Outcome, document_name
from assistant.engine.knowledge.embeddings import load_embeddings
from assistant.engine.knowledge.loaders import READERS, read_document
from ui.site import Site, Visit

_LINES_SNIFFED = 5


@dataclass(frozen=True)
class Upload:
    """What became of some files, or what would."""

    tables: Summary | None = None
    documents: list[Outcome] = field(default_factory=list)
    # Why nothing was loaded.
    problem: str = ""

    @property
    def ready(self) -> bool:
        return not self.problem and bool(self.documents or (self.tables and self.tables.changed))


def take(site: Site, visit: Visit, paths: Sequence[Path], options: ImportOptions) -> Upload:
    """Always into the user's own store. One bad file keeps all of them out."""
    services = visit.runner.services
    imports = services.domain.imports
    documents = [path for path in paths if imports is None or _is_document(path)]
    tables = [path for path in paths if path not in documents]
    try:
        upload = Upload(documents=_read(site, documents))
        if imports and tables:
            today, user = services.today(), visit.login.name
            summary = import_files(site.own, imports, tables, options, today=today, user=user)
            upload = replace(upload, tables=summary)
        if documents and not options.dry_run:
            upload = replace(upload, documents=_add(site, visit, documents))
    except (AssistantError, PassingFault) as error:
        problem = str(error)
        for path in paths:  # The server's folders mean nothing to the user.
            problem = problem.replace(str(path), path.name)
        return Upload(problem=problem)
    return upload


def _is_document(path: Path) -> bool:
    """A .txt file is a table when its first lines all have as many tabs, commas or the like."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in READERS
    with path.open("rb") as file:
        lines = [line for line in file.read(65536).splitlines() if line.strip(b"\0 ")]
    counts = ({line.count(mark) for line in lines[:_LINES_SNIFFED]} for mark in b"\t,;|")
    return len(lines) < 2 or not any(len(each) == 1 and each != {0} for each in counts)


def _read(site: Site, paths: Sequence[Path]) -> list[Outcome]:
    present = {each.name for each in KnowledgeBase(site.own, None, ()).documents()}
    found = []
    for path in paths:
        name = document_name(path)
        try:
            sections = len(read_document(path))
        except AssistantError as error:
            raise AssistantError(f"{name}: {error}") from error
        found.append(Outcome(name, "replaced" if name in present else "added", sections))
    return found


def _add(site: Site, visit: Visit, paths: Sequence[Path]) -> list[Outcome]:
    settings, services = site.host.settings, visit.runner.services
    if not services.storage.demo:
        return services.knowledge.add(paths)
    embeddings = load_embeddings(settings.embeddings, settings.cache)
    own = KnowledgeBase(site.own, embeddings, services.domain.folders, settings.chroma_url)
    with closing(own):
        return own.add(paths)
