"""A unit is what the domain declares, whatever the measure is called."""

from dataclasses import replace
from pathlib import Path

import pytest

from assistant.domains.library import DOMAIN
from assistant.engine.core.algebra import MeasureOf
from assistant.engine.core.errors import DeclarationError
from assistant.engine.domain.checks import check_domain
from assistant.engine.queries.outline import type_of


def with_measure(name, **declared):
    return replace(
        DOMAIN, measures=(*DOMAIN.measures, replace(DOMAIN.measure["loans"], name=name, **declared))
    )


def test_a_measure_is_restated_only_where_the_domain_says_so():
    assert with_measure("boxed", unit="case", of="loans").in_unit("loans", "case") == "boxed"
    assert with_measure("boxed", unit="case", of="loans").in_unit("loans", None) is None
    assert with_measure("loans_cases").in_unit("loans", "case") is None


@pytest.mark.parametrize(("name", "unit"), [("wait", "day"), ("days_open", None)])
def test_a_measure_is_in_days_only_where_the_domain_says_so(name, unit):
    assert type_of(MeasureOf(name=name), with_measure(name, unit=unit)).unit == unit


@pytest.mark.parametrize(
    ("declared", "says"),
    [({"unit": "case", "of": "lons"}, "Did you mean 'loans'"), ({"of": "loans"}, "give the unit")],
)
def test_a_mistake_in_a_restated_measure_stops_the_load(declared, says):
    with pytest.raises(DeclarationError, match=says):
        check_domain(with_measure("boxed", **declared), Path(__file__).parent)
