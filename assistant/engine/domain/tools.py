"""Typed tools: what a domain can do beyond its declared queries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from sqlalchemy import Connection

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request
from assistant.engine.core.result import Result
from assistant.engine.core.wording import Number, Wording
from assistant.engine.domain.catalogue import Catalogue
from assistant.engine.domain.describer import Describer
from assistant.engine.domain.parameters import Parameter
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import Scope


@dataclass(frozen=True)
class ToolContext:
    """All that a tool may use. The connection can write only inside `Tool.apply`."""

    connection: Connection
    domain: SemanticModel
    catalogue: Catalogue
    words: Wording
    today: date
    user: str
    deadline: Deadline
    # Inside `Tool.apply`: the manager who approved what `user` asked for, if it was sent to one.
    approver: str | None = None

    def say(self, template: str, /, **values: object) -> str:
        return self.words.say(template, **values)

    def name(self, dimension: str, key: str) -> str:
        return Describer(self.domain, self.catalogue, self.words).name(dimension, key)

    def describe(self, request: Request) -> str:
        return Describer(self.domain, self.catalogue, self.words).describe(request)

    def money(self, amount: Number) -> str:
        return self.words.money(amount)

    def scope(self, request: Request) -> Scope:
        return Scope(request, self.today, self.domain.dimension, self.domain.day_limits)


@dataclass(frozen=True, eq=False)
class Tool:
    """A planner fills only the parts of a request that are declared here, and asks for `needs`."""

    name: str
    description: str
    # Raises Refusal, with the reason in the user's language, when the request cannot be met.
    run: Callable[[Request, ToolContext], Result]
    # Dimensions that the request may include or exclude.
    filters: tuple[str, ...] = ()
    # Role to dimension, as in {"from": "location", "to": "location"}.
    roles: Mapping[str, str] = field(default_factory=dict)
    # Other parts that it reads: quantity, adds, lines, limit, group_by, order or text.
    takes: tuple[str, ...] = ()
    # Which way its period looks, so that "Friday" and "March" get the right date. None: no period.
    period: Literal["past", "future"] | None = None
    # Roles, "quantity", or dimensions of which it needs exactly one thing.
    needs: tuple[str, ...] = ()
    # Makes it a writing tool. `run` then only previews, and returns a result with a `change`.
    # `apply` gets that change inside the write's transaction, and must check it again.
    apply: Callable[[dict[str, Any], ToolContext], Result] | None = None
    # The tool whose records this one changes, so that "make it 12" after a yes makes no second one.
    amends: str = ""
    # What it answers in place of: a measure under an assumption, or a change that lacks quantities.
    stands_for: tuple[str, ...] = ()

    @property
    def keeps_zero(self) -> bool:
        """A count of 0 says something. An order for 0 is no line."""
        return self.amount not in (None, "change") or not self.needs

    # Its own named values, which it finds in the request's `arguments`.
    parameters: tuple[Parameter, ...] = ()
    # What its quantity is, if it could be mistaken: a count, a change to one, a setting or a price.
    amount: Literal["count", "change", "setting", "price"] | None = None

    @property
    def writes(self) -> bool:
        return self.apply is not None


@dataclass(frozen=True, eq=False)
class Report:
    """Computed rows for `assistant export`. `rows` also gets the value of `--days`."""

    name: str
    columns: tuple[str, ...]
    rows: Callable[[ToolContext, int], Iterable[Sequence[object]]]
