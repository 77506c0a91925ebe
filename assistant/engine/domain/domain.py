"""All that the engine is told about a domain."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args

from sqlalchemy import Column, Connection

from assistant.engine.core.forms import Form
from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Language
from assistant.engine.core.wording import Templates
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.domain.tools import Report, Tool, ToolContext
from assistant.engine.importing.declarations import Imports
from assistant.engine.queries.declarations import Dimension

# An attribute is named after its header, if that gives a plain name unlike a spare column's.
_NAME = re.compile(r"(?!.*attribute)[a-z_]{1,40}")
# Keeps a header from being read as a template.
_TEXT = str.maketrans({"{": "{{", "}": "}}", "|": "/"})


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
    # By dimension, what makes the printable form of one entity from its key.
    forms: Mapping[str, Callable[[str, ToolContext], Form]] = field(default_factory=dict)
    # Says what a quantity of something is worth, beside a rule quoted from the documents.
    worth: Callable[[Request, ToolContext], str] | None = None
    # Where another system's tables are, unless the setting of this name says otherwise.
    database_url: str | None = None
    # Templates that take the place of those in the files, as the setting `currency` gives.
    rewording: Templates = field(default_factory=dict, kw_only=True)

    @cached_property
    def templates(self) -> Templates:
        """A dimension with no label of its own is labelled by what it is called."""
        labels = {
            f"label.{each.name}": dict.fromkeys(get_args(Language), each.called[0].translate(_TEXT))
            for each in self.dimensions
            if each.called
        }
        return {**labels, **super().templates, **self.rewording}

    def with_attributes(self, headers: Mapping[Column[Any], str]) -> Self:
        """With a dimension for each of these columns, which imports have filled with attributes."""
        dimensions, tools = list(self.dimensions), self.tools
        for column, header in headers.items():
            owner = next((d for d in dimensions if d.key.table is column.table and not d.via), None)
            if owner is None or any(each.key is column for each in dimensions):
                continue
            name = "_".join([owner.name, *header.lower().split()])
            taken = {each.name for each in (*dimensions, *self.measures)}
            if name in taken or f"label.{name}" in self.templates or not _NAME.fullmatch(name):
                name = f"{owner.name}_{column.name}"
            dimensions.append(Dimension(name, column, via=owner.name, called=(header,)))
            tools = tuple(
                replace(tool, filters=(*tool.filters, name))
                if owner.name in tool.filters and not (tool.writes or owner.name in tool.needs)
                else tool
                for tool in tools
            )
        return replace(self, dimensions=tuple(dimensions), tools=tools) if headers else self

    @cached_property
    def tool(self) -> dict[str, Tool]:
        return {each.name: each for each in self.tools}

    @cached_property
    def roles(self) -> dict[str, str]:
        """The dimension behind each role that a tool or a record has."""
        of_tools = {role: name for tool in self.tools for role, name in tool.roles.items()}
        return of_tools | super().roles
