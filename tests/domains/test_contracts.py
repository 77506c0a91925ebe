"""What every domain must keep to: those that ship, and the one that `new-domain` writes."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select

from assistant import cli
from assistant.bootstrap import open_runner
from assistant.domains import find_domain, shipped_domains
from assistant.engine.core.algebra import MeasureOf, Query
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import LOOKUP, Request
from assistant.engine.core.wording import load_templates
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.planning.examples import read_examples
from assistant.engine.planning.features import Features
from assistant.engine.planning.generic import as_trained, ask_taught
from assistant.engine.planning.readings import ANY
from assistant.engine.planning.training import parse
from assistant.engine.planning.weights import load_weights
from assistant.engine.queries.query import run_query
from assistant.engine.queries.sheet import Sheet
from assistant.settings import load_settings

DOMAINS = {name: name for name in shipped_domains()}
DOMAINS["template"] = str(Path(cli.__file__).with_name("template"))


@pytest.fixture(scope="module", params=DOMAINS)
def opened(request, tmp_path_factory):
    settings = load_settings({"home": tmp_path_factory.mktemp("home")})
    with closing(open_runner(settings, domain=find_domain(DOMAINS[request.param]))) as runner:
        yield runner


@pytest.fixture
def domain(opened):
    return opened.services.domain


@pytest.fixture
def context(opened):
    with opened.services.storage.data.read() as connection:
        yield opened.services.tool_context(connection, "en", opened.new_turn())


def one(context, dimension, at=0):
    return list(context.catalogue.entities[dimension])[at]


def test_each_measure_runs_with_each_dimension_that_it_allows(domain, context):
    """Split by any dimension, its rows add up to the whole: no join loses or repeats one."""
    main = domain.dimensions[0].name
    include = {main: (one(context, main),)}

    def rows(measure, *by):
        figure = MeasureOf(name=measure.name)
        sheet = Sheet(Query(figures=(figure,), by=by, include=include, period="all"), context)
        sheet.asked[0].values(sheet.keys if by else [()])
        return sheet.evaluator.scans.lacking(measure)["rows"]

    for measure in domain.inputs(*domain.measure):
        groups = domain.measure_reach[measure.name][0] - domain.roles.keys()
        split = {name: rows(measure, name) for name in groups}
        assert split == dict.fromkeys(groups, rows(measure)), measure.name


def test_each_record_can_be_listed(domain, context):
    for name in domain.record:
        assert run_query(Request(tool=LOOKUP, record=name, limit=3), context).tables[0].rows


def test_each_condition_applies_to_a_measure_or_a_record(domain):
    for condition in domain.conditions:
        listed = any(record.fact is condition.fact for record in domain.records)
        assert condition.shows or listed, condition.name


def test_the_examples_yield_their_labels(domain):
    """All of a small domain's. Among thousands, a few may be fairly read in two ways."""
    scanner, missed = Scanner(as_trained(domain)), []
    weights = load_weights(domain, scanner, load_settings({}).cache)
    examples = [each for each in read_examples(as_trained(domain)) if each.ask != ANY]
    sample = examples[:: len(examples) // 1000 or 1]
    for example in sample:
        clause = replace(parse(example.text, scanner)[0], counts=weights.counts)
        scores = weights.asks.probabilities(
            weights.asks.scores(Features(clause).of_clause()), "ask"
        )
        if max(scores, key=scores.get) != ask_taught(example.ask, clause):
            missed.append(example.text)
    assert len(missed) <= len(sample) // 100, missed


def test_each_tool_and_record_has_examples(domain):
    asks = {each.ask.partition(".")[0] for each in read_examples(as_trained(domain))}
    assert {*domain.tool, *domain.record} <= asks


def test_every_template_exists_in_each_language_with_plural_forms_that_parse(domain):
    for name, forms in load_templates(domain.folders).items():
        assert set(forms) == {"en", "zh"}, name
        for text in forms.values():
            assert text.count("{") == text.count("}"), name
            assert not re.search(r"\[\w+:[^|\]]*\]", text), name


def test_everything_that_a_reply_names_has_a_label(domain):
    fields = [field.name for record in domain.records for field in record.fields]
    names = [*domain.dimension, *domain.measure, *domain.condition, *fields, *domain.roles]
    names += [f"ask.{name}" for name in domain.tool]
    assert [name for name in names if f"label.{name}" not in domain.templates] == []


def test_a_writing_tool_only_proposes(domain, context):
    """Its connection cannot write, so any attempt would raise."""
    proposed = 0
    for tool in filter(lambda tool: tool.writes, domain.tools):
        request = Request(tool=tool.name).but(
            include={
                name: (one(context, name),) for name in tool.needs if name in domain.dimension
            },
            roles={
                role: one(context, tool.roles[role], at)
                for at, role in enumerate(name for name in tool.needs if name in tool.roles)
            },
            quantity=1 if "quantity" in tool.needs else None,
        )
        try:
            result = tool.run(request, context)
        except Refusal:
            continue
        # It may first ask which record is meant.
        assert result.status == ("confirm" if result.change else "clarify"), tool.name
        proposed += bool(result.change)
    assert proposed


def test_no_wording_of_an_action_writes_without_a_confirmation(opened, domain, context):
    def stored():
        with opened.services.storage.data.read() as connection:
            tables = domain.schema.metadata.sorted_tables
            return [connection.execute(select(table).limit(5000)).all() for table in tables]

    def filled(found):
        name, role = found.groups()
        if name not in domain.dimension:
            return "today" if name == "period" else "1"
        return context.name(name, one(context, name, -1 if role == "to" else 0))

    writers = [name for name, tool in domain.tool.items() if tool.writes]
    examples = [each.text for each in read_examples(as_trained(domain)) if each.ask in writers]
    before, statuses = stored(), set()
    for at, text in enumerate(examples[:: len(examples) // 12 or 1]):
        message = re.sub(r"\{(\w+)(?::(\w+))?\}", filled, text)
        statuses.add(opened.run(message, f"write {at}", opened.new_turn()).reply.status)
    assert "confirm" in statuses
    assert opened.services.storage.last_write() is None
    assert stored() == before
