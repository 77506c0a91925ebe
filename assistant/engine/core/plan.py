"""The typed plan that both planners write and that code runs."""

import operator
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from assistant.engine.core.algebra import Keys, Query
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.values import Comparison, Period, Value

Json = dict[str, Any]
MAX_STEPS = 3
# Of one proposal.
MAX_LINES = 2000

# The engine's own tools. A domain adds more under other names.
QUERY = "query"
LOOKUP = "lookup"
DOCUMENTS = "documents"
SAY = "say"
REMEMBER = "remember"
RECALL = "recall"
FORGET = "forget"
# Calls one of the LangChain tools given to `assistant.open`. The request's text is its name.
OWN_TOOL = "own_tool"
# Applies the pending proposal. Only code adds this step: validation refuses it from a planner.
CONFIRM = "confirm"

COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class Threshold(Value):
    """A limit on the request's first measure or field."""

    op: Comparison
    value: float

    def holds(self, value: float) -> bool:
        return bool(COMPARE[self.op](value, self.value))


class Request(Value):
    """A call of a tool, as one step of a plan.

    Every tool takes this one flat shape, so that a follow-up can carry its subject from one tool
    to the next: "how many are left" and then "when does more come". Things are given by key.
    """

    tool: str
    measures: tuple[str, ...] = ()
    record: str | None = None
    fields: tuple[str, ...] = ()
    condition: str | None = None
    group_by: tuple[str, ...] = ()
    include: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    exclude: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    roles: dict[str, str] = Field(default_factory=dict)
    period: Period | None = None
    compare: Literal["year", "previous"] | Period | None = None
    thresholds: tuple[Threshold, ...] = ()
    order: Literal["most", "least"] | None = None
    limit: int | None = Field(default=None, ge=1)
    count: bool = False
    quantity: float | None = Field(default=None, allow_inf_nan=False)
    unit: str | None = None
    # The quantity is added to the one on record, and does not replace it. It may be negative.
    adds: bool = False
    text: str = ""
    # Several calls that stand or fall together. Each holds only what the request itself does not.
    lines: tuple["Request", ...] = ()
    # What an own tool is called with.
    arguments: Json = Field(default_factory=dict)
    # Narrow this step to the things in the rows of an earlier step, given by its index.
    after: int | None = Field(default=None, ge=0)

    def each(self) -> list["Request"]:
        """One whole request for each line. A request with no lines is its own."""
        shared = self.but(lines=())
        return [shared.overlaid(line) for line in self.lines] or [self]

    def overlaid(self, other: "Request") -> "Request":
        """With the parts that the other request gives in place of its own."""
        given = {name: held for name, held in vars(other).items() if held != _BLANK[name]}
        if other.quantity is not None:
            given |= {"unit": other.unit, "adds": other.adds}
        things = {"include": self.include | other.include, "roles": self.roles | other.roles}
        return self.but(**given | things)

    def narrowed(self, include: Keys, exclude: Keys, roles: dict[str, str]) -> "Request":
        """Filters on what the lines hold pick among them. Any other is for them all."""
        own = {name for line in self.lines for name in (*line.include, *line.roles)}
        wanted = include | {role: (key,) for role, key in roles.items()}
        shared = self.but(
            include=self.include | {n: keys for n, keys in include.items() if n not in own},
            roles=self.roles | {n: key for n, key in roles.items() if n not in own},
        )

        def fits(line: Request) -> bool:
            held = line.include | {role: (key,) for role, key in line.roles.items()}
            barred = {key for keys in exclude.values() for key in keys}
            named = all({*held.get(n, ())} & {*keys} for n, keys in wanted.items() if n in own)
            return named and barred.isdisjoint(key for keys in held.values() for key in keys)

        lines = [*filter(fits, shared.each())]
        if not lines or (exclude and len(lines) == len(self.lines)):
            raise InvalidPlan("the filters do not pick among the lines")
        return Request.of(lines)

    @staticmethod
    def of(lines: Sequence["Request"]) -> "Request":
        """The inverse of `each`. What all the lines share is kept once, for follow-ups to use."""
        first, *others = lines
        if not others:
            return first
        shared = {
            part: {n: k for n, k in held.items() if all(vars(o)[part].get(n) == k for o in others)}
            for part, held in vars(first).items()
            if isinstance(held, dict)
        }
        text = first.text if all(each.text == first.text for each in others) else ""

        def own(line: Request) -> Request:
            has = vars(line)
            rest = {p: {n: k for n, k in has[p].items() if n not in shared[p]} for p in shared}
            return line.but(**rest, text="" if text else line.text)

        return Request(tool=first.tool).but(**shared, text=text, lines=tuple(map(own, lines)))


_BLANK = vars(Request(tool=""))

# A stored step is read as a query if it can be. A flat request has parts that a query lacks.
Step = Annotated[Query | Request, Field(union_mode="left_to_right")]


class Question(Value):
    """A question back to the user, with the request that its answer completes."""

    text: str
    options: tuple[str, ...] = ()
    draft: Step | None = None
    # What is missing from the draft: a dimension, a role, "quantity" or "period".
    slot: str | None = None
    # The key behind each option, when the options are things.
    keys: tuple[str, ...] = ()
    # Or the message and its spans, to plan again once the span that starts at `about` is settled.
    message: str = ""
    spans: tuple[dict[str, Any], ...] = ()
    about: int | None = None
    # The step behind each option, when the options are readings of the message.
    readings: tuple[Step, ...] = ()
    # Words that matched nothing, so that the user's explanation can be remembered.
    unknown: str = ""


class Plan(Value):
    """Steps to run, or a question to ask in their place."""

    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS)
    question: Question | None = None
    # `remember` requests that the user did not ask for, to be written after the reply.
    learned: tuple[Request, ...] = ()
    # The message seemed to bring a new subject, and was not understood.
    missed: bool = False
    # The message may be no question on policy at all, so only a very good passage is quoted.
    doubtful: bool = False
    # The fixed reply to give if the documents hold no answer, such as "no_data".
    otherwise: str = ""
