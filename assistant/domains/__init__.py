"""The domains that ship with the product, and the way to find any domain."""

import pkgutil
import sys
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from sqlalchemy import ColumnCollection

from assistant.engine.core.errors import AssistantError, DeclarationError, unknown_name
from assistant.engine.domain.checks import check_domain
from assistant.engine.domain.domain import Domain
from assistant.engine.storage.home import make_writable

_ENTRY = "__init__.py"
_OURS = Path(__file__).resolve().parent
_OWNER = "domain.txt"


def shipped_domains() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def find_domain(name: str) -> Domain:
    """A shipped domain's name, or the path of a folder whose __init__.py defines DOMAIN."""
    return _shipped(name) if name in shipped_domains() else _checked(_folder(name))


@cache
def _shipped(name: str) -> Domain:
    return _checked(_OURS / name)


def _checked(folder: Path) -> Domain:
    is_shipped = folder.parent == _OURS
    with _blaming(folder):
        module = import_module(f"{__name__}.{folder.name}") if is_shipped else _load(folder)
        domain = getattr(module, "DOMAIN", None)
        if not isinstance(domain, Domain):
            raise DeclarationError(f"{folder / _ENTRY} must define DOMAIN = Domain(...).")
        if domain.name in shipped_domains() and not is_shipped:
            raise DeclarationError(
                f"{folder / _ENTRY}: the name {domain.name!r} is taken by a shipped domain, "
                "whose data it would share. Choose another."
            )
        check_domain(domain, folder)
    return domain


def claim_store(domain: Domain, folder: Path) -> None:
    """A data folder goes by its domain's name. Keep out any other domain of that name."""
    if domain.name in shipped_domains():
        return
    note, own = folder / _OWNER, str(domain.data.resolve())
    make_writable(folder)
    try:
        with suppress(FileExistsError), note.open("x", encoding="utf-8") as file:
            file.write(own)
        owner = note.read_text(encoding="utf-8", errors="replace").strip()
    except OSError as error:
        raise AssistantError(f"Cannot use {note}: {error.strerror}.") from error
    if owner != own:
        raise AssistantError(
            f"{folder} belongs to another domain called {domain.name!r}, whose files are in "
            f"{owner}. Give this one another name in its {_ENTRY}, or another ASSISTANT_HOME. "
            f"If it is the same domain, moved, delete {note}."
        )


def _folder(name: str) -> Path:
    try:
        path = Path(name).expanduser().resolve()
        path = path.parent if path.name == _ENTRY else path
        if (path / _ENTRY).is_file():
            return path
        nearby = [entry.parent.name for entry in Path.cwd().glob(f"*/{_ENTRY}")]
    except (OSError, RuntimeError, ValueError) as error:
        raise AssistantError(f"Cannot open the domain {name!r}: {error}.") from error
    if path.exists() or Path(name).name != name:
        raise AssistantError(f"There is no domain at {path}: it needs a folder with an {_ENTRY}.")
    raise AssistantError(
        f"{unknown_name('domain', name, [*shipped_domains(), *nearby])} "
        "For a domain in another folder, give its path."
    )


def _load(folder: Path) -> ModuleType:
    """Under a name of its own, so that a domain called `calendar` hides no other module."""
    spec = spec_from_file_location(f"domain_{uuid.uuid4().hex}", folder / _ENTRY)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    """Turn an exception in a domain's own code into its file, its line and its cause."""
    try:
        yield
    except Exception as error:
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
            cause = f"SyntaxError: {error.msg}"
        elif isinstance(error, AttributeError) and isinstance(error.obj, ColumnCollection):
            cause = unknown_name("column", error.name or "", error.obj.keys())
        elif isinstance(error, ModuleNotFoundError) and error.name:
            cause = f"There is no module {error.name.rpartition('.')[2]!r}."
            if error.name == folder.name or (folder / f"{error.name}.py").is_file():
                cause += " Import a domain's own files with a dot: from .tables import …"
        own = [(file, line) for file, line in places if Path(file).is_relative_to(folder)]
        if not own:
            raise
        raise DeclarationError(f"{own[-1][0]}, line {own[-1][1]}: {cause}") from error
