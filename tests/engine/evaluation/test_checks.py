"""The judge passes a right reply, and fails each kind of near miss."""

import pytest

from assistant.engine.core.errors import DeclarationError
from assistant.engine.core.reply import Reply, Source, Table
from assistant.engine.evaluation.checks import Judge
from assistant.engine.evaluation.scripts import Line


@pytest.fixture
def misses(library):
    def misses(text, rows=(), status="answered", **expected):
        tables = [Table(title="", columns=[], rows=rows, total_rows=len(rows))] if rows else []
        sources = [Source(document="rules.md", section="Fines")]
        reply = Reply(status=status, text=text, language="en", tables=tables, sources=sources)
        line = Line.model_validate({"say": "?"} | expected)
        own = library.services
        judge = Judge(own.domain, own.storage, own.reader.catalogue, own.today())
        return list(judge.misses(line, reply, errors=0))

    return misses


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ({"figure": 5}, "5 copies", "150 copies"),
        ({"figure": 5}, "5 copies, 3 holds", "3 holds, 5 copies"),
        ({"figure": 1234.5}, "共1,234.50元", "1,234 in all"),
        ({"figure": 7}, "Sherlock Holmes Volume 2, 2025-06-01: 7", "Volume 2: 7"),
        ({"figure": -4.2}, "Down 4.2%", "Up 4.2%"),
        ({"figure": 4.2}, "Up 4.2%", "-4.2%"),
        ({"figure": "SELECT count(*) FROM branches"}, "3 branches", "4 branches"),
        ({"figures": [1, 2]}, "2 and 1", "12 and 2"),
        ({"figures": "SELECT date(:today, '+1 day')"}, "On 2025-06-19.", "On 2025-06-18."),
        ({"names": {"book": ["B01"]}}, "白鲸 at Central", "Moby Dick and Emma"),
        ({"names": {"book": []}}, "No dilemma", "No Emma"),
        ({"mentions": {"branch": ["CEN"]}}, "Hilltop, Central", "Hilltop"),
        ({"ranking": {"book": ["B05", "B01"]}}, "Emma, Moby Dick", "Moby Dick, Emma"),
        ({"quote": ["5 days"]}, "Within 5 days.", "Within 15 days."),
        ({"quote": ["21"]}, "It is 21.", "It is 21.5."),
    ],
)
def test_a_check_compares_values_and_not_substrings(misses, check, right, wrong):
    assert misses(right, **check) == []
    assert len(misses(wrong, **check)) == 1


def test_tables_count_for_figures_and_names_but_not_for_the_first_figure(misses):
    rows = [["Emma", 9], ["Moby Dick", 4]]
    assert misses("See the table.", rows, figures=[4], ranking={"book": ["B05"]}) == []
    assert misses("See the table.", rows, figure=9) == ["the first figure is missing, not 9.0"]


def test_status_language_errors_sources_and_the_database_are_checked(misses):
    assert misses("5", status="clarify", figure=5) == ["the status is clarify, not answered"]
    held = {"sql": "SELECT count(*) FROM branches", "equals": 4}
    assert misses("5", say="几本", errors=2, source="other.md", database=held) == [
        "the reply is not in Chinese",
        "error_count is 0, not 2",
        "other.md is not cited",
        "the database holds [3], not [4.0]",
    ]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"figure": "SELECT nothing"}, "SQL failed"),
        ({"figure": "SELECT copies FROM copies"}, "must give one number"),
        ({"figures": "DELETE FROM copies"}, "SQL failed"),
        ({"names": {"boook": []}}, "not a dimension"),
    ],
)
def test_a_mistake_in_a_script_is_an_error_and_not_a_miss(misses, check, message):
    with pytest.raises(DeclarationError, match=message):
        misses("5", **check)
