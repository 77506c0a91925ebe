"""`assistant new-domain`: copies the small domain in template/ into the current folder."""

import shutil
from pathlib import Path

import click

from assistant.domains import shipped_domains
from assistant.engine.core.errors import AssistantError
from assistant.engine.domain.checks import DOMAIN_NAME

_TEMPLATE = Path(__file__).with_name("template")


@click.command()
@click.argument("name")
def new_domain(name: str) -> None:
    """Write a small working domain into the folder NAME, to adapt."""
    folder = Path(name)
    if not DOMAIN_NAME.fullmatch(name):
        raise AssistantError(
            f"{name!r} cannot name a domain. Use up to 40 small letters, digits and _, "
            "starting with a letter, as in bike_hire."
        )
    if name in shipped_domains():
        raise AssistantError(f"The name {name!r} is taken by a shipped domain. Choose another.")
    try:
        folder.mkdir()
    except FileExistsError:
        raise AssistantError(f"{folder.absolute()} already exists. Nothing was written.") from None
    except OSError as error:
        raise AssistantError(f"Cannot create {folder.absolute()}: {error.strerror}.") from error
    try:
        _copy(folder, name)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise AssistantError(f"Cannot write to {folder.absolute()}: {error.strerror}.") from error
    click.echo(
        f"Wrote {name}/, a working domain about supplies. Try it, then make it yours:\n"
        f'  assistant --domain {name} ask "How many gloves do we have?"\n'
        f"  assistant --domain {name} eval"
    )


def _copy(folder: Path, name: str) -> None:
    """By content, so that the copies can be edited even where the installed files cannot."""
    for path in _TEMPLATE.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            copy = folder / path.relative_to(_TEMPLATE)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes().replace(b'"template"', f'"{name}"'.encode()))
