from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.domains.retail.forecasts.arrivals import TrackRecord

TODAY = date(2030, 3, 6)
DUE = TODAY + timedelta(10)


def test_a_habitually_late_supplier_is_expected_late():
    arrival = TrackRecord([2, 3, 3, 3, 4, 3, 2, 4, 3, 20]).predict(DUE, TODAY)
    days = [(day - DUE).days for day in (arrival.earliest, arrival.expected, arrival.latest)]
    assert (days, arrival.deliveries, arrival.basis) == ([2, 3, 4], 10, "corrected")


def test_an_erratic_supplier_keeps_its_promised_date():
    arrival = TrackRecord([-30, -9, -4, 0, 1, 2, 2, 6, 15, 40]).predict(DUE, TODAY)
    assert (arrival.expected, arrival.basis) == (DUE, "promise")


def test_little_history_keeps_the_promise():
    arrival = TrackRecord([9, 9, 9]).predict(DUE, TODAY)
    assert (arrival.expected, arrival.basis) == (DUE, "little_history")


def test_an_overdue_order_is_judged_by_deliveries_that_were_at_least_as_late():
    arrival = TrackRecord([0] * 20 + [4, 5, 6]).predict(TODAY - timedelta(2), TODAY)
    assert (arrival.expected, arrival.basis) == (TODAY + timedelta(3), "overdue")


def test_an_order_later_than_any_before_is_stalled():
    assert TrackRecord([0, 1] * 9).predict(TODAY - timedelta(30), TODAY).basis == "stalled"


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-40, 40), max_size=30), st.integers(-50, 50))
def test_no_date_is_in_the_past_and_the_range_holds_the_expected_one(delays, due_in):
    arrival = TrackRecord(delays).predict(TODAY + timedelta(due_in), TODAY)
    assert TODAY <= arrival.earliest <= arrival.expected <= arrival.latest
