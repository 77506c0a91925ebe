"""Fills the HTML templates. They escape every value, and nothing is read as Markdown."""

import json
import operator
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from assistant.engine.core.wording import Wording, capitalised, number
from ui.charts import draw
from ui.tables import set_table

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
    split_at_codes=_CODE.split,
)
_TEMPLATES.tests["holding"] = operator.contains


def render(template: str, words: Wording, /, **values: object) -> str:
    def say(name: str, /, **values: object) -> str:
        return words.say(f"page.{name}", **values)

    return _TEMPLATES.get_template(f"{template}.html").render(say=say, words=words, **values)
