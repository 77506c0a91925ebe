"""A domain over another system's tables, written without a draft."""

from pathlib import Path

from sqlalchemy import (
    Column,
    Date,
    DateTime,
    Float,
    Integer,
    MetaData,
    String,
    Table,
    func,
    literal,
)

from assistant.kit import Dimension, Domain, Fact, Measure

metadata = MetaData()
teams = Table("tbl_team", metadata, Column("team_id", Integer), Column("team_nm", String))
tickets = Table(
    "tbl_ticket",
    metadata,
    Column("team_id", Integer),
    Column("opened_at", DateTime),
    Column("mins", Float),
)

# A fact's date must be a day, so cut the time off a timestamp.
opened = func.date(tickets.c.opened_at, type_=Date)
TICKETS = Fact("tickets", tickets, {"team": tickets.c.team_id}, date=opened)

DOMAIN = Domain(
    name="helpdesk",
    schema=None,
    data=Path(__file__).parent / "data",
    dimensions=(Dimension("team", teams.c.team_id, teams.c.team_nm),),
    measures=(
        Measure("tickets", "Tickets opened", TICKETS, literal(1), default_days=30),
        Measure("minutes", "Mean handling time", TICKETS, tickets.c.mins, "ratio", "mean"),
    ),
)
