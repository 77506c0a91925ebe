"""The engine's own tables."""

from pathlib import Path

from sqlalchemy import JSON, Column, Date, DateTime, Integer, MetaData, String, Table

from assistant.engine.storage.schema import Schema

_MIGRATIONS = Path(__file__).parent / "migrations"

# Beside the domain's tables, because these rows must change in the same transaction as its data.
journal = MetaData()
JOURNAL = Schema("journal", journal, _MIGRATIONS / "journal")

stamps = Table(
    "stamps",
    journal,
    Column("name", String, primary_key=True),
    Column("value", String, nullable=False),
)

applied_proposals = Table(
    "applied_proposals",
    journal,
    Column("id", String, primary_key=True),
    Column("user", String, nullable=False),
    Column("at", DateTime, nullable=False),
    # Both are empty in rows from before format 0002.
    Column("position", Integer, index=True),
    Column("touched", JSON),
)

approvals = Table(
    "approvals",
    journal,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("proposal_id", String, nullable=False, index=True, unique=True),
    Column("proposal", JSON, nullable=False),
    Column("asker", String, nullable=False),
    Column("asked", Date, nullable=False),
    # Waiting, and then approved, rejected or withdrawn.
    Column("state", String, nullable=False, index=True),
    Column("decider", String),
    Column("decided", Date),
    # What was done, or why it was rejected.
    Column("outcome", String),
)

import_choices = Table(
    "import_choices",
    journal,
    Column("header", String, primary_key=True),
    Column("choices", JSON, nullable=False),
)

# What each import replaced is in tables called undo_NUMBER_TABLE, which come and go.
import_history = Table(
    "import_history",
    journal,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at", DateTime, nullable=False),
    Column("date", Date, nullable=False),
    Column("user", String, nullable=False),
    Column("files", JSON, nullable=False),
    Column("summary", String, nullable=False),
    Column("steps", JSON, nullable=False),
)

# In a database of their own, so that a long import never holds up a conversation.
state = MetaData()
STATE = Schema("state", state, _MIGRATIONS / "state")

# The documents' text lives here, so that the vector index can always be rebuilt.
documents = Table(
    "documents",
    state,
    Column("name", String, primary_key=True),
    Column("digest", String, nullable=False),
    Column("added", DateTime, nullable=False),
    Column("sections", JSON, nullable=False),
)

# What the store has ever held: "data" in its own file, and "anything".
held = Table("held", state, Column("what", String, primary_key=True))

turns = Table(
    "turns",
    state,
    Column("id", Integer, primary_key=True),
    Column("thread", String, nullable=False, index=True),
    Column("user", String, nullable=False, index=True),
    Column("at", DateTime, nullable=False),
    Column("exchange", JSON, nullable=False),
    Column("trace", JSON(none_as_null=True)),
    sqlite_autoincrement=True,
)

users = Table(
    "users",
    state,
    Column("name", String, primary_key=True),
    Column("role", String, nullable=False),
    Column("password_hash", String, nullable=False),
)
