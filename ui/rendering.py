"""Fills the HTML templates. They escape every value, and nothing is read as Markdown."""

import json
import operator
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from assistant.engine.core.algebra import Query
from assistant.engine.core.result import Passage
from assistant.engine.core.wording import Templates, Wording, capitalised, number
from assistant.engine.domain.naming import Naming
from assistant.engine.queries.sentences import say_step
from assistant.engine.storage.transcript import Exchange
from ui.charts import draw
from ui.chips import is_valid
from ui.tables import set_table, split_at_tables

# Dates and order numbers, which must not break at their hyphens.
_CODE = re.compile(r"\b(\w{1,6}-\d[\d-]{0,12})\b", re.ASCII)


def _as_json(value: object) -> str:
    """One line for each key or item: short enough to read, and still valid JSON."""

    def line(each: object) -> str:
        return json.dumps(each, ensure_ascii=False, default=str)

    if value and isinstance(value, dict):
        return "{\n" + ",\n".join(f"  {line(k)}: {line(v)}" for k, v in value.items()) + "\n}"
    if value and isinstance(value, list):
        return "[\n" + ",\n".join(f"  {line(each)}" for each in value) + "\n]"
    return line(value)


def _split_at_quotations(turn: Exchange, templates: Templates) -> list[str | Passage]:
    """A reply's text, with each quotation that holds a table apart, to be drawn as one."""
    words, rest = Wording(templates, turn.reply.language), turn.reply.text
    found: list[str | Passage] = []
    for passage in turn.passages:
        quotation = words.say("documents.quote", **passage.model_dump())
        if " | " in passage.text and quotation in rest:
            before, _, rest = rest.partition(quotation)
            found += [before, passage]
    return [*found, rest]


def _readings(turn: Exchange, naming: Naming) -> list[str]:
    """Each step that read or proposed, said back."""
    known = (
        step for step in turn.steps if isinstance(step, Query) or step.tool in naming.domain.tool
    )
    return [say_step(step, naming) for step in known if is_valid(step, naming)]


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    json=_as_json,
    number=number,
    capitalised=capitalised,
    draw=draw,
    set_table=set_table,
    split_at_tables=split_at_tables,
    split_at_quotations=_split_at_quotations,
    readings=_readings,
    # The longest: the others look up a date or a name.
    main_query=lambda events: max(events, key=lambda event: len(event["sql"])),
    split_at_codes=_CODE.split,
)
_TEMPLATES.tests["holding"] = operator.contains


def render(template: str, words: Wording, /, **values: object) -> str:
    def say(name: str, /, **values: object) -> str:
        return words.say(f"page.{name}", **values)

    return _TEMPLATES.get_template(f"{template}.html").render(say=say, words=words, **values)
