import pytest

from assistant.engine.core.errors import Refusal


def test_cover_is_available_over_the_28_day_mean_net_of_returns(shop):
    shop.stock("TEA", "A", 100, reserved=10)
    shop.sell("TEA", "A", 50, days=range(-56, -28))
    shop.sell("TEA", "A", 10, days=range(-28, -1))
    shop.sell("TEA", "A", -18, days=[-1])
    assert shop.ask("runout", product="TEA").text.startswith("10 days of cover (Tea): 90 available")


def test_a_delivery_in_time_moves_the_date_and_shows_in_the_chart(shop):
    shop.stock("TEA", "A", 75, sells=10)
    shop.order("P1", 40, promised=2)
    result = shop.ask("runout", product="TEA")
    assert "With 40 incoming, it is projected to run out on 2030-03-17" in result.text
    assert "It lasts until the next delivery: P1" in result.text
    assert result.chart.series["available"][:4] == [65, 55, 85, 75]
    assert result.chart.marks == {"2030-03-08": "P1", "2030-03-17": "runs out"}


def test_a_delivery_too_late_leaves_the_date_alone(shop):
    shop.stock("TEA", "A", 25, sells=10)
    shop.order("P1", 400, promised=6)
    text = shop.ask("runout", product="TEA").text
    assert "run out on 2030-03-08" in text
    assert "will not last until the next delivery" in text


@pytest.mark.parametrize(
    ("last_day", "verdict"), [(5, "Yes, it should"), (9, "It should last"), (10, "No, it will not")]
)
def test_a_period_gets_a_verdict_first(shop, last_day, verdict):
    shop.stock("TEA", "A", 101, sells=10)
    assert shop.ask("runout", (0, last_day), product="TEA").text.startswith(verdict)


def test_a_stalled_order_is_not_counted_on(shop):
    shop.stock("TEA", "A", 205, sells=10)
    shop.order("P1", 400, promised=-10)
    text = shop.ask("runout", product="TEA").text
    assert "run out on 2030-03-26" in text
    assert "Not counted: 1 open delivery" in text


def test_the_weeks_list_is_soonest_first_and_leaves_out_what_lasts(shop):
    shop.stock("TEA", "A", 65, sells=10)
    shop.stock("TEA", "B", 70, sells=10)
    shop.stock("JAM", "B", 0, sells=1)
    shop.stock("MOP", "A", 0)
    shop.stock("TEA", "W", 9000)
    result = shop.ask("runout")
    assert result.tables[0].rows == [
        ["Jam", "Bath", 0, 0, "2030-03-06", None],
        ["Tea", "Ayr", 65, 6.5, "2030-03-12", None],
    ]
    assert "1 item with no recent sales is not projected" in result.text


def test_a_product_with_no_sales_has_no_date(shop):
    shop.stock("TEA", "A", 65, sells=10)
    shop.stock("MOP", "A", 8)
    assert "no days of cover or run-out date" in shop.ask("runout", product="MOP").text


def test_old_stock_levels_are_pointed_out(shop):
    shop.stock("TEA", "A", 65, sells=10, as_of=shop.day(-9))
    shop.stock("JAM", "A", 65, sells=10, as_of=shop.today)
    assert "as of 2030-02-25, 9 days ago" in shop.ask("runout").text
    assert "as of" not in shop.ask("runout", product="JAM").text


def test_missing_stock_or_sales_is_refused(shop):
    with pytest.raises(Refusal, match="No stock levels"):
        shop.ask("runout")
    shop.stock("TEA", "A", 65)
    with pytest.raises(Refusal, match=r"no stock record \(Jam\)"):
        shop.ask("runout", product="JAM")
    with pytest.raises(Refusal, match="No past sales"):
        shop.ask("runout")
