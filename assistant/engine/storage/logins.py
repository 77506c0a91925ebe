"""Who may use the page. Only salted hashes of passwords are stored."""

import hashlib
import hmac
import secrets
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import delete, insert, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import users

Role = Literal["staff", "manager"]

_MOST_NAME_CHARS = 64
_FEWEST_PASSWORD_CHARS = 8
# scrypt's N, r and p. They are stored with each hash, so that they can be raised later.
_COST = "16384$8$5"


@dataclass(frozen=True)
class Login:
    name: str
    role: Role
    password_hash: str = field(default="", repr=False)

    @property
    def manages(self) -> bool:
        """Whether they may confirm actions and load data."""
        return self.role == "manager"


@dataclass(frozen=True)
class Logins:
    # The state database of the user's own store, so that logins outlast the demo.
    database: Database

    def add(self, name: str, password: str, role: Role, *, replace: bool = False) -> Login:
        name = _normal(name).strip()
        if not 0 < len(name) <= _MOST_NAME_CHARS or not name.isprintable():
            raise AssistantError(f"A name must be 1 to {_MOST_NAME_CHARS} printable characters.")
        if len(password) < _FEWEST_PASSWORD_CHARS:
            raise AssistantError(f"A password needs {_FEWEST_PASSWORD_CHARS} characters or more.")
        login = Login(name, role, _hashed(password, f"scrypt${_COST}${secrets.token_hex(16)}"))
        with self.database.write() as connection:
            if replace:
                connection.execute(delete(users).where(users.c.name == name))
            for other in connection.scalars(select(users.c.name)).all():
                # The ledger names who did what, so "Ana" and "ana" must not be two people.
                if other.casefold() == name.casefold():
                    raise AssistantError(f"There is already a login named {other}.")
            connection.execute(insert(users).values(vars(login)))
        return login

    def remove(self, name: str) -> None:
        with self.database.write() as connection:
            if not connection.execute(delete(users).where(users.c.name == _normal(name))).rowcount:
                raise AssistantError(f"There is no login named {name}.")

    def all(self) -> list[Login]:
        with self.database.read() as connection:
            return [Login(*row) for row in connection.execute(select(users).order_by(users.c.name))]

    def find(self, name: str) -> Login | None:
        return next((each for each in self.all() if each.name.casefold() == folded(name)), None)

    def check(self, name: str, password: str) -> Login | None:
        """The login, if the password is its own. An unknown name takes just as long."""
        login = self.find(name)
        stored = login.password_hash if login else f"scrypt${_COST}$00$"
        given = _hashed(password, stored.rpartition("$")[0])
        return login if hmac.compare_digest(given, stored) else None


def folded(name: str) -> str:
    """The same for all the spellings that sign in as one login."""
    return _normal(name).strip().casefold()


def _hashed(password: str, recipe: str) -> str:
    _, n, r, p, salt = recipe.split("$")
    secret = _normal(password).encode()
    key = hashlib.scrypt(secret, salt=bytes.fromhex(salt), n=int(n), r=int(r), p=int(p), dklen=32)
    return f"{recipe}${key.hex()}"


def _normal(text: str) -> str:
    """The same text, whichever keyboard typed it."""
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
