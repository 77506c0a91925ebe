"""`assistant new-domain`: drafts a domain from a database, or copies the one in template/."""

import shutil
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import click
from sqlalchemy import URL

from assistant.domains import shipped_domains
from assistant.engine.core.errors import AssistantError
from assistant.engine.domain.checks import DOMAIN_NAME
from assistant.engine.drafting.declaring import Declarations
from assistant.engine.drafting.files import files, questions, summary
from assistant.engine.drafting.guesses import guess
from assistant.engine.drafting.reflection import reflect
from assistant.engine.storage.database import Database

_TEMPLATE = Path(__file__).with_name("template")


@click.command()
@click.argument("name")
@click.option("--from-database", "url", metavar="URL", help="Draft it from this database.")
def new_domain(name: str, url: str | None) -> None:
    """Write a working domain into the folder NAME: a small one to adapt, or one for your data."""
    folder = Path(name)
    if not DOMAIN_NAME.fullmatch(name):
        raise AssistantError(
            f"{name!r} cannot name a domain. Use up to 40 small letters, digits and _, "
            "starting with a letter, as in bike_hire."
        )
    if name in shipped_domains():
        raise AssistantError(f"The name {name!r} is taken by a shipped domain. Choose another.")
    texts, report, question = _copied(name) if url is None else _drafted(name, url)
    try:
        folder.mkdir()
    except FileExistsError:
        raise AssistantError(f"{folder.absolute()} already exists. Nothing was written.") from None
    except OSError as error:
        raise AssistantError(f"Cannot create {folder.absolute()}: {error.strerror}.") from error
    try:
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise AssistantError(f"Cannot write to {folder.absolute()}: {error.strerror}.") from error
    click.echo(
        f"{report} Try it, then make it yours:\n"
        f'  assistant --domain {name} ask "{question}"\n'
        f"  assistant --domain {name} eval"
    )


def _copied(name: str) -> tuple[dict[str, str], str, str]:
    """By content, so that the copies can be edited even where the installed files cannot."""
    texts = {
        str(path.relative_to(_TEMPLATE)): path.read_text("utf-8").replace('"template"', f'"{name}"')
        for path in _TEMPLATE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    return texts, f"Wrote {name}/, a working domain about supplies.", "How many gloves do we have?"


def _drafted(name: str, url: str) -> tuple[dict[str, str], str, str]:
    """The files, what to tell the user, and a first question."""
    left_out: dict[str, str] = {}
    with closing(Database(url, read_only=True)) as database:
        draft = Declarations(guess(reflect(database, left_out), left_out))
    reasons = defaultdict(list)
    for what, why in left_out.items():
        reasons[why].append(what)
    omitted = [f"  {', '.join(each)}: {why}" for why, each in reasons.items()]
    omitted = ["Left out:", *omitted] if omitted else []
    if not any(each.is_named or each.having("group") for each in draft.tables):
        problem = "No table has names, or text that repeats, to ask about. Nothing was written."
        raise AssistantError("\n".join([problem, *omitted]))
    public, quote = _without_password(database), database.backend.reader.dialect.identifier_preparer
    lines = ["Guessed:", *(f"  {line}" for line in summary(draft)), *omitted]
    if database.is_server and public != database.url.set(drivername="postgresql"):
        lines.append("The password was not saved. Set PGPASSWORD, or ASSISTANT_DATABASE_URL.")
    first = next((say for _, say, _ in questions(draft, quote)), "What can you do?")
    return files(name, public, draft, quote), "\n".join([*lines, f"Wrote {name}/."]), first


def _without_password(database: Database) -> URL:
    url = database.url
    if not database.is_server:
        return url.set(database=str(Path(database.backend.place).resolve()))
    query = {name: value for name, value in url.query.items() if "password" not in name}
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
