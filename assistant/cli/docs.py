"""`assistant docs`: add, list and remove the documents that questions are answered from."""

from contextlib import closing
from pathlib import Path

import click

from assistant import bootstrap
from assistant.engine.core.errors import AssistantError
from assistant.engine.knowledge.base import KnowledgeBase, Outcome, document_name
from assistant.engine.knowledge.embeddings import load_embeddings, load_reranker
from assistant.engine.knowledge.outline import printable
from assistant.settings import Settings


@click.group()
def docs() -> None:
    """Add, list or remove documents."""


@docs.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.pass_obj
def add(settings: Settings, paths: tuple[Path, ...]) -> None:
    """Add Markdown, text, HTML, PDF and Word files, or folders of them.

    A file replaces the document of the same name.
    """
    domain = bootstrap.load_domain(settings)
    embeddings = load_embeddings(settings.embeddings, settings.cache)
    reranker = load_reranker(settings.embeddings, settings.cache)
    with closing(bootstrap.open_own_storage(settings, domain)) as storage:
        base = KnowledgeBase(storage, embeddings, domain.folders, settings.chroma_url, reranker)
        outcomes = base.add(paths)
        for each in outcomes:
            _report(each)
        if any(each.sections for each in outcomes):
            base.prepare()
    if not outcomes:
        raise AssistantError(f"There are no files in {printable(', '.join(map(str, paths)))}.")
    if any(each.status == "failed" for each in outcomes) or not any(e.sections for e in outcomes):
        raise click.exceptions.Exit(1)


@docs.command("list")
@click.pass_obj
def list_documents(settings: Settings) -> None:
    """List the documents that questions are answered from."""
    domain = bootstrap.load_domain(settings)
    with closing(bootstrap.open_current_storage(settings, domain)) as storage:
        found = KnowledgeBase(storage, None, domain.folders).documents()
    for each in found:
        click.echo(
            f"{printable(each.name)}\t{_sections(each.sections)}\tadded {each.added:%Y-%m-%d}"
        )
    if not found:
        click.echo("There are no documents. Add some with `assistant docs add PATH`.")


@docs.command()
@click.argument("names", nargs=-1, required=True)
@click.pass_obj
def remove(settings: Settings, names: tuple[str, ...]) -> None:
    """Remove documents, by the names that `list` shows."""
    domain = bootstrap.load_domain(settings)
    with closing(bootstrap.open_own_storage(settings, domain)) as storage:
        base = KnowledgeBase(storage, None, domain.folders)
        # A document stored by an earlier release may have escape codes in its name.
        stored = {printable(each.name): each.name for each in base.documents()}
        wanted = list(dict.fromkeys(document_name(Path(name)) for name in names))
        if unknown := [name for name in wanted if name not in stored]:
            raise AssistantError(
                f"You have added no document named {', '.join(unknown)}, so nothing was removed. "
                f"Yours are: {', '.join(stored) or 'none'}."
            )
        for name in wanted:
            base.remove(stored[name])
            click.echo(f"Removed: {name}")


def _report(outcome: Outcome) -> None:
    if outcome.status == "failed":
        click.echo(f"Could not add {outcome.name}: {outcome.reason}", err=True)
    elif outcome.status == "skipped":
        click.echo(f"Skipped {outcome.name}: {outcome.reason}", err=True)
    else:
        click.echo(f"{outcome.status.capitalize()}: {outcome.name}, {_sections(outcome.sections)}")


def _sections(count: int) -> str:
    return f"{count} section{'' if count == 1 else 's'}"
