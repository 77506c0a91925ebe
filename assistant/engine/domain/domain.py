"""All that the engine is told about a domain."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.domain.tools import Report, Tool
from assistant.engine.importing.declarations import Imports


@dataclass(frozen=True, eq=False)
class Domain(SemanticModel):
    tools: tuple[Tool, ...] = ()
    reports: tuple[Report, ...] = ()
    imports: Imports | None = None
    # Fills empty tables with demo data whose dates end the day before the given one.
    demo_data: Callable[[Connection, date], None] | None = None
    demo_documents: Path | None = None
    # After a request with several roles, the role that a follow-up is about.
    # The default serves domains that were written before this could be declared.
    leading_role: str = "to"

    @cached_property
    def tool(self) -> dict[str, Tool]:
        return {each.name: each for each in self.tools}

    @cached_property
    def roles(self) -> dict[str, str]:
        """The dimension behind each role that a tool or a record has."""
        of_tools = {role: name for tool in self.tools for role, name in tool.roles.items()}
        return of_tools | super().roles
