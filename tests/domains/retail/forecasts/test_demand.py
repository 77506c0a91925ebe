from datetime import date, timedelta

import numpy as np
import pytest

from assistant.domains.retail.forecasts.demand import HISTORY_DAYS, fit
from assistant.engine.core.values import Period

SUNDAY = date(2030, 3, 3)


def ahead(days, after=0):
    start = SUNDAY + timedelta(1 + after)
    return Period(start=start, end=start + timedelta(days - 1))


def fitted(*series):
    return fit(np.array(series, float), SUNDAY)


def test_a_steady_seller_goes_on_selling_the_same():
    assert fitted([10] * 112).over(ahead(10)).mean == pytest.approx([100])


def test_a_busy_weekend_is_forecast_on_the_weekend():
    demand = fitted([10, 10, 10, 10, 10, 25, 0] * 16)
    assert demand.weekdays[0] == pytest.approx([10, 10, 10, 10, 10, 25, 0])
    assert demand.over(ahead(2, after=4)).mean == pytest.approx([35])


def test_a_one_off_bulk_order_barely_moves_the_forecast():
    assert fitted([10] * 110 + [5000, 10]).rate == pytest.approx([10], rel=0.15)


def test_bulk_orders_that_recur_are_part_of_demand():
    sales = ([4] * 12 + [200]) * 8 + [4] * 8
    assert fitted(sales).rate == pytest.approx([np.mean(sales)], rel=0.15)


def test_a_return_is_not_negative_demand():
    assert fitted([3] * 111 + [-900]).rate == pytest.approx(fitted([3] * 111 + [0]).rate)


def test_a_new_product_is_not_diluted_by_the_days_before_its_launch():
    assert fitted([0] * 107 + [20] * 5).rate == pytest.approx([20])


def test_one_recent_sale_does_not_make_a_fast_seller():
    assert fitted([0] * 111 + [1]).rate[0] < 0.1


def test_a_change_of_level_is_mostly_followed_within_four_weeks():
    assert 17 < fitted([10] * 84 + [20] * 28).rate[0] < 20


@pytest.mark.parametrize("sales", [[0] * 112, [-2] * 112, [5], [0, 7]])
def test_any_history_gives_finite_figures_that_are_not_negative(sales):
    estimate = fitted(sales).over(ahead(7))
    figures = np.array([estimate.mean, *estimate.bounds()])
    assert np.isfinite(figures).all()
    assert (figures >= 0).all()


def test_a_series_is_forecast_the_same_alone_as_in_company():
    sales = np.random.default_rng(1).poisson(3, (5, HISTORY_DAYS))
    assert fitted(sales[2]).weekdays[0] == pytest.approx(fitted(*sales).weekdays[2])


@pytest.mark.parametrize("rate", [0.03, 0.3, 3, 30])
def test_totals_are_unbiased_from_sparse_sellers_to_fast_ones(rate):
    sales = np.random.default_rng(2).poisson(rate, (4000, HISTORY_DAYS))
    assert fitted(*sales).rate.mean() == pytest.approx(rate, rel=0.05)


@pytest.mark.parametrize("days", [7, 14, 28])
def test_the_range_holds_about_four_outcomes_in_five(days):
    sales = np.random.default_rng(3).negative_binomial(4, 0.4, (2000, HISTORY_DAYS + days))
    low, high = fitted(*sales[:, :HISTORY_DAYS]).over(ahead(days)).bounds()
    actual = sales[:, HISTORY_DAYS:].sum(axis=1)
    assert 0.75 < np.mean((low <= actual) & (actual <= high)) < 0.92
