"""Proposals that wait for a manager. Each is a numbered request, and is decided exactly once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, insert, select, update

from assistant.engine.core.errors import InvalidPlan, Refusal
from assistant.engine.core.result import Result
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.actions import Proposal, make_change
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import approvals

WAITING = "waiting"
DECISIONS = {"approve": "approved", "reject": "rejected", "withdraw": "withdrawn"}
MOST_WAITING = 100
MOST_LISTED = 20
MOST_REASON_CHARS = 500
_COLUMNS = tuple(f"request_{each}" for each in ("number", "asker", "date", "state", "change"))
_IS_WAITING = approvals.c.state == WAITING
_COUNT = select(func.count()).select_from(approvals)


@dataclass(frozen=True)
class Approval:
    """A request as one user sees it."""

    number: int
    asker: str
    asked: str
    state: str
    # Who sent it, and what has become of it.
    standing: str
    preview: Result
    # What a manager and the asker may do with it now: keys of DECISIONS.
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Approvals:
    """For the user of one turn. A manager sees every request, and others see their own."""

    database: Database
    domain: Domain
    words: Wording
    turn: Turn
    context_for: Callable[[Connection], ToolContext]

    def send(self, proposal: Proposal) -> Result:
        with self.database.write(self.turn.deadline) as connection:
            if (number := number_of(connection, proposal.id)) is None:
                mine = _COUNT.where(_IS_WAITING, approvals.c.asker == self.turn.user)
                if connection.execute(mine).scalar_one() >= MOST_WAITING:
                    raise Refusal(self._say("too_many", most=MOST_WAITING))
                number = (connection.scalar(select(func.max(approvals.c.number))) or 0) + 1
                row = {"number": number, "proposal_id": proposal.id, "proposal": proposal.stored()}
                row |= {"asker": self.turn.user, "asked": self.context_for(connection).today}
                connection.execute(insert(approvals).values(**row, state=WAITING))
        return Result(text=self._say("sent", number=str(number)), requests=[number])

    def decide(self, number: int, decision: str, reason: str = "") -> Result:
        """The decision and the change share one transaction. A refusal leaves it waiting."""
        if decision != "withdraw" and not self.turn.may_confirm:
            raise Refusal(self._say("managers_only"))
        if len(reason) > MOST_REASON_CHARS:
            raise Refusal(self._say("long_reason", most=MOST_REASON_CHARS))
        with self.database.write(self.turn.deadline) as connection:
            row, context = self._row(connection, number), self.context_for(connection)
            if row.state != WAITING:
                raise Refusal(self.words.sentences(self._say("decided"), self._standing(row)))
            if decision not in self._choices(row):
                raise Refusal(self._say("not_yours"))
            result = self._apply(row, context) if decision == "approve" else Result(text=reason)
            decided = {"decider": self.turn.user, "decided": context.today, "outcome": result.text}
            this = update(approvals).where(approvals.c.number == number)
            connection.execute(this.values(state=DECISIONS[decision], **decided))
            return result.but(text=self._standing(self._row(connection, number)))

    def waiting(self) -> int:
        with self.database.read(self.turn.deadline) as connection:
            return connection.execute(_COUNT.where(_IS_WAITING, *self._visible)).scalar_one()

    def listed(self, numbers: Sequence[int] = ()) -> list[Approval]:
        """Those with these numbers. Or else the oldest that wait, and then the latest others."""
        rows = select(approvals).where(*self._visible).limit(MOST_LISTED)
        with self.database.read(self.turn.deadline) as connection:
            found = [self._row(connection, number) for number in numbers] or [
                *connection.execute(rows.where(_IS_WAITING).order_by(approvals.c.number)),
                *connection.execute(rows.where(~_IS_WAITING).order_by(approvals.c.number.desc())),
            ]
            return [self._seen(row, self.context_for(connection)) for row in found]

    def show(self, numbers: Sequence[int] = ()) -> Result:
        """The list, for the chat. The request that is most likely meant is given in full."""
        listed = self.listed(numbers)
        waiting = [each for each in listed if each.state == WAITING]
        lines = [] if numbers else [self._say("count", count=self.waiting())]
        mine = sorted((x for x in listed if x.asker == self.turn.user), key=lambda x: -x.number)
        whole = listed if numbers else [*(waiting if self.turn.may_confirm else ()), *mine][:1]
        for each in whole:
            lines += [each.standing, *([each.preview.text] if each.state != "approved" else [])]
        tables = [table for each in whole if each.state == WAITING for table in each.preview.tables]
        if len(listed) > len(whole):
            rows = (
                (x.number, x.asker, x.asked, self._say(f"state.{x.state}"), x.preview.text[:300])
                for x in listed
            )
            tables.append(self.words.table(self._say("title"), _COLUMNS, rows))
        options = [self._say(f"do.{x}", number=str(y.number)) for y in whole for x in y.choices]
        shown = [each.number for each in whole]
        return Result(text="\n".join(lines), tables=tables, options=options, requests=shown)

    @property
    def _visible(self) -> list[ColumnElement[bool]]:
        return [] if self.turn.may_confirm else [approvals.c.asker == self.turn.user]

    def _row(self, connection: Connection, number: int) -> Row[Any]:
        this = select(approvals).where(approvals.c.number == number, *self._visible)
        if (row := connection.execute(this).first()) is None:
            raise Refusal(self._say("unknown", number=str(number)))
        return row

    def _choices(self, row: Row[Any]) -> tuple[str, ...]:
        if row.state != WAITING:
            return ()
        own = ("withdraw",) if row.asker == self.turn.user else ()
        return ("approve", "reject", *own) if self.turn.may_confirm else own

    def _apply(self, row: Row[Any], context: ToolContext) -> Result:
        proposal = Proposal.model_validate(row.proposal)
        context = replace(context, user=row.asker, approver=self.turn.user)
        try:
            if (tool := self.domain.tool.get(proposal.request.tool)) is None:
                raise Refusal(self._say("no_tool"))
            return make_change(proposal.id, tool, proposal.change, context)
        except Refusal as refusal:
            raise Refusal(self._say("refused", number=str(row.number), why=refusal)) from refusal

    def _seen(self, row: Row[Any], context: ToolContext) -> Approval:
        proposal = Proposal.model_validate(row.proposal)
        preview = proposal.preview or Result(text="")
        if row.state == WAITING and (tool := self.domain.tool.get(proposal.request.tool)):
            # Previewed again, for today's figures in the reader's language.
            try:
                now = tool.run(proposal.request, replace(context, user=row.asker))
                same = now.stored().get("change") == proposal.change
                warning = "" if same else self._say("moved")
                preview = now.cut() if same else preview
            except Refusal as refusal:
                warning = self._say("blocked", why=refusal)
            except InvalidPlan:
                warning = ""  # It rests on an earlier step of its plan, so it cannot run alone.
            preview = preview.but(text="\n".join(filter(None, (preview.text, warning))))
        standing, choices = self._standing(row), self._choices(row)
        return Approval(
            row.number, row.asker, str(row.asked), row.state, standing, preview, choices
        )

    def _standing(self, row: Row[Any]) -> str:
        said = self._say(f"standing.{row.state}", **{**row._asdict(), "number": str(row.number)})
        if row.outcome and row.state != "approved":
            return self.words.sentences(said, self._say("reason", reason=row.outcome))
        return self.words.sentences(said, row.outcome)

    def _say(self, name: str, /, **values: object) -> str:
        return self.words.say(f"approval.{name}", **values)


def number_of(connection: Connection, proposal: str) -> int | None:
    """The request that a proposal was sent as."""
    sent = select(approvals.c.number).where(approvals.c.proposal_id == proposal)
    number: int | None = connection.scalar(sent)
    return number
