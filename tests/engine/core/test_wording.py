"""Templates, and the way that figures are written."""

from decimal import Decimal
from string import Formatter

import pytest

from assistant.domains.library import DOMAIN
from assistant.engine.core.wording import Wording, money, number


@pytest.mark.parametrize(
    ("value", "as_number", "as_money"),
    [
        (1200, "1,200", "1,200.00"),
        (Decimal("2.675"), "2.675", "2.68"),
        (0.1 + 0.2, "0.3", "0.30"),
        (-0.0001, "0", "0.00"),
        (-1e30, "-1" + ",000" * 10, "-1" + ",000" * 10 + ".00"),
    ],
)
def test_figures_round_half_up_and_never_to_minus_zero(value, as_number, as_money):
    assert (number(value), money(value)) == (as_number, as_money)


def test_a_count_picks_its_form():
    words = Wording(DOMAIN.templates, "en")
    assert [words.counted(n, "branch") for n in (0, 1, 2)] == [
        "0 branches",
        "1 branch",
        "2 branches",
    ]


def test_the_last_of_a_list_is_joined_with_and():
    words = Wording(DOMAIN.templates, "en")
    assert [words.both("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_every_template_is_well_formed_in_both_languages():
    for name, template in DOMAIN.templates.items():
        assert template.keys() == {"en", "zh"}, name
        assert all(list(Formatter().parse(text)) or not text for text in template.values())
