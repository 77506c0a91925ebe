"""Runs a query, and gives its answer with a table and a chart."""

from assistant.engine.core.algebra import FieldOf
from assistant.engine.core.plan import Step
from assistant.engine.core.result import Result
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import scans, tables
from assistant.engine.queries.answers import Answer
from assistant.engine.queries.declarations import TIME_GRAINS
from assistant.engine.queries.flat import as_query
from assistant.engine.queries.phrases import Phrases
from assistant.engine.queries.reading import Reading
from assistant.engine.queries.reasons import Reasons
from assistant.engine.queries.sheet import Sheet


def run_query(step: Step, context: ToolContext, abridge: bool = False) -> Result:
    """With `abridge`, the result may hold only the start of a long list. Its counts are exact."""
    sheet = Sheet(as_query(step, context.domain), context, abridge)
    reasons = Reasons(sheet) if sheet.query.why else None
    limits = {part: c.at(()) for part, c in sheet.evaluator.judging.compared.items() if not c.by}
    phrases = Phrases(context.domain, context.catalogue, context.words, limits)
    reading = Reading(sheet, phrases)
    lacking = reading.check()
    if reasons:
        result = reasons.result(phrases, reading)
    else:
        answer = Answer(sheet, phrases, reading)
        result = _listed(answer.text(), answer.test, sheet, phrases, abridge)
    text = context.words.sentences(result.text, *dict.fromkeys([*reading.notes(), *lacking]))
    return result.but(text=text)


def _listed(text: str, test: str, sheet: Sheet, phrases: Phrases, abridge: bool) -> Result:
    """The result with its rows: as a table, a chart, and the entities that a follow-up can mean."""
    keys, words = sheet.keys, phrases.words
    named = (name for name in sheet.groups if name not in TIME_GRAINS)
    entities = {name: sheet.entities(name, keys) for name in named}
    if sheet.subject in entities:
        entities = {sheet.subject: entities[sheet.subject]} | entities
    shown = keys[: scans.MOST_ROWS_READ] if abridge else keys
    # A usual column that is empty is left out.
    columns = [
        each
        for each in sheet.columns
        if each in sheet.asked
        or not isinstance(each.figure, FieldOf)
        or any(value is not None for value in each.values(shown))
    ]
    for column in columns:
        if (name := phrases.dimension_of(column.figure)) and name not in sheet.groups:
            entities[name] = column.values(keys)
    found = {
        name: list(dict.fromkeys(str(key) for key in each if key is not None))
        for name, each in entities.items()
    }
    only_fields = sheet.asked and all(isinstance(each.figure, FieldOf) for each in sheet.columns)
    if not keys or (len(keys) == 1 and only_fields):
        return Result(text=text, keys=found)

    lead, chart = sheet.ranked or next(iter(sheet.asked), None), None
    title = test or words.label(sheet.groups[0])
    if lead and not isinstance(lead.figure, FieldOf):
        groups = words.both(map(words.label, sheet.groups))
        title = phrases.say("query.title", label=phrases.label(lead.figure), groups=groups)
        part = sheet.evaluator.timing.part_groups
        chart = tables.chart(title, sheet.by, lead, shown, bool(sheet.rank), part, phrases)
    table = tables.table(title, sheet.groups, columns, shown, phrases)
    whole = sheet.evaluator.scans.whole
    table.total_rows = whole.rows if whole else len(keys)
    return Result(text=text, tables=[table], keys=found, chart=chart)
