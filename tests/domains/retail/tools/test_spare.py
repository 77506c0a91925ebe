import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request


@pytest.fixture
def short(shop):
    """Ayr needs 130 for two weeks. Bath can spare 160, and Cork 39."""
    shop.stock("TEA", "A", 10, point=30, sells=10)
    shop.stock("TEA", "B", 300, point=30, sells=10)
    shop.stock("TEA", "C", 100, point=60, sells=1)
    return shop


def transfer(source, destination, quantity):
    roles = {"from": source, "to": destination}
    include = {"product": ("TEA",)}
    return Request(tool="create_transfer", include=include, roles=roles, quantity=quantity)


@pytest.mark.parametrize("where", [{"location": "A"}, {"roles": {"to": "A"}}, {}])
def test_the_best_move_covers_the_need_with_cover_on_both_sides(short, where):
    result = short.ask("spare", product="TEA", **where)
    assert result.suggestion == transfer("B", "A", 130)
    assert "Ayr from 1 to 14 days of cover, and Bath from 30 to 17 days" in result.text
    assert [row[:2] for row in result.tables[0].rows] == [["Bath", 160], ["Cork", 39]]


def test_a_quantity_in_cases_comes_from_the_same_region_if_it_can(short):
    result = short.ask("spare", product="TEA", location="A", quantity=2, unit="case")
    assert result.suggestion == transfer("C", "A", 24)
    assert result.keys["location"] == ["C", "B"]


def test_more_than_can_be_spared_does_not_drain_anyone(short):
    result = short.ask("spare", product="TEA", location="A", quantity=500)
    assert result.suggestion == transfer("B", "A", 160)
    assert "301 short of the 500 needed" in result.text


@pytest.mark.parametrize(
    "donors",
    [
        {"roles": {"to": "A"}, "region": "North"},
        {"roles": {"to": "A", "from": "C"}},
        {"location": "A", "exclude": {"location": ("B",)}},
    ],
)
def test_other_places_in_the_request_choose_the_donors(short, donors):
    assert short.ask("spare", product="TEA", **donors).suggestion == transfer("C", "A", 39)


def test_a_location_that_is_not_short_gets_no_quantity(short):
    result = short.ask("spare", product="TEA", location="C")
    assert "Cork is not short" in result.text
    assert result.suggestion == transfer("B", "C", None)


def test_no_donor_is_an_answer(shop):
    shop.stock("TEA", "A", 0, point=30, sells=10)
    shop.stock("TEA", "B", 31, point=30, sells=1)
    result = shop.ask("spare", product="TEA", location="A")
    assert result.text.startswith("No Tea can be spared")
    assert result.suggestion is None
    assert shop.ask("spare").text.startswith("No transfer would help")


def test_a_plan_serves_the_most_urgent_first_and_gives_nothing_twice(shop):
    shop.stock("TEA", "A", 40, point=30, sells=10)
    shop.stock("TEA", "C", 0, point=30, sells=10)
    shop.stock("TEA", "B", 340, point=30, sells=10)
    result = shop.ask("spare", region="North")
    assert result.tables[0].rows == [
        ["Tea", "Bath", "Cork", 140, 34, 20, 0, 14],
        ["Tea", "Bath", "Ayr", 60, 20, 14, 4, 10],
    ]
    assert "Another 40 units are needed" in result.text


def test_a_shortage_that_a_delivery_mends_needs_no_transfer(short):
    short.order("P1", 200, promised=1)
    assert short.ask("spare").text.startswith("No transfer is needed")


def test_a_location_cannot_send_to_itself(short):
    with pytest.raises(Refusal, match="same location"):
        short.ask("spare", product="TEA", roles={"from": "A", "to": "A"})
