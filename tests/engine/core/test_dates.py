"""The periods that a period is compared with."""

import pytest

from assistant.engine.core.dates import just_before, months_earlier
from assistant.engine.core.values import Period


def period(text):
    start, end = text.split()
    return Period(start=start, end=end)


@pytest.mark.parametrize(
    ("now", "running", "before"),
    [
        ("2031-03-01 2031-03-31", False, "2031-02-01 2031-02-28"),
        ("2031-01-01 2031-03-31", False, "2030-10-01 2030-12-31"),
        ("2031-03-05 2031-03-11", False, "2031-02-26 2031-03-04"),
        ("2031-03-10 2031-03-11", True, "2031-03-03 2031-03-04"),
        ("2031-03-01 2031-03-30", True, "2031-02-01 2031-02-28"),
        ("2031-04-01 2031-05-31", True, "2031-01-01 2031-02-28"),
        ("2031-01-01 2031-06-16", True, "2030-01-01 2030-06-16"),
    ],
)
def test_the_period_before_is_the_same_part_of_the_last_one(now, running, before):
    assert just_before(period(now), running) == period(before)


def test_the_end_of_february_stays_the_end_of_february():
    assert months_earlier(period("2029-02-01 2029-02-28"), 12) == period("2028-02-01 2028-02-29")
    assert months_earlier(period("2028-02-29 2028-02-29"), 12) == period("2027-02-28 2027-02-28")
