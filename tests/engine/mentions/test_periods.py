from datetime import date

import pytest

WEDNESDAY = date(2031, 3, 12)


@pytest.fixture
def periods(scanner):
    def find(text, today=WEDNESDAY):
        spans = scanner.scan(scanner.lexicon.tokenise(text), [], today)
        return [span for span in spans if span.kind == "period"]

    return find


def days(period):
    return f"{period.start} {period.end}"


@pytest.mark.parametrize(
    ("wordings", "expected"),
    [
        ("yesterday|昨儿个", "2031-03-11 2031-03-11"),
        ("the day before yesterday|前天|2 days ago|两天前|on monday", "2031-03-10 2031-03-10"),
        ("last week|上礼拜|上个星期|上周一共", "2031-03-03 2031-03-09"),
        ("the week before last|上上周", "2031-02-24 2031-03-02"),
        ("this week|week-to-date|这周|本周", "2031-03-10 2031-03-12"),
        ("last month|上个月|in February|二月份|2031-02", "2031-02-01 2031-02-28"),
        ("last quarter|上季度|Q4|q4 last year|去年第四季度", "2030-10-01 2030-12-31"),
        ("last year|2030|去年|二零三零年", "2030-01-01 2030-12-31"),
        ("YTD|year-to-date|this year|今年以来", "2031-01-01 2031-03-12"),
        ("last 7 days|the past week|最近七天|近一周", "2031-03-05 2031-03-11"),
        ("the last fortnight|past two weeks|过去14天", "2031-02-26 2031-03-11"),
        ("last November|November|十一月|去年11月|nov 2030", "2030-11-01 2030-11-30"),
        ("last March|march last year|去年三月", "2030-03-01 2030-03-31"),
        (
            "Feb 3 through 9|3-9 February|between Feb 3 and Feb 9|2月3号到9号",
            "2031-02-03 2031-02-09",
        ),
        ("上个月3号到9号|二月三日至二月九日|2031-02-03 to 2031-02-09", "2031-02-03 2031-02-09"),
        ("from November to January|去年11月到今年1月", "2030-11-01 2031-01-31"),
        ("since March 3rd|3月3号以来", "2031-03-03 2031-03-12"),
        ("last Friday|上周五|on the 7th|7 March|3/7", "2031-03-07 2031-03-07"),
        ("last weekend|上周末", "2031-03-08 2031-03-09"),
        ("first half of last year|H1 2030|去年上半年", "2030-01-01 2030-06-30"),
        ("二月下旬", "2031-02-21 2031-02-28"),
        ("25/12", "2030-12-25 2030-12-25"),
    ],
)
def test_wordings_of_one_period_give_the_same_days(periods, wordings, expected):
    for text in wordings.split("|"):
        assert [days(span.past) for span in periods(text)] == [expected], text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on Friday", "2031-03-14 2031-03-14"),
        ("by Friday", "2031-03-12 2031-03-14"),
        ("this week", "2031-03-12 2031-03-16"),
        ("下周", "2031-03-17 2031-03-23"),
        ("next 10 days", "2031-03-12 2031-03-21"),
        ("未来两周", "2031-03-12 2031-03-25"),
        ("月底", "2031-03-12 2031-03-31"),
        ("in January", "2032-01-01 2032-01-31"),
    ],
)
def test_looking_ahead_takes_the_coming_days(periods, text, expected):
    assert [days(span.future) for span in periods(text)] == [expected]


def test_a_holiday_that_moves_has_its_last_date_and_its_next(periods):
    (easter,) = periods("over Easter")
    assert days(easter.past) == "2030-04-21 2030-04-21"
    assert days(easter.future) == "2031-04-13 2031-04-13"


@pytest.mark.parametrize("text", ["April 31", "2月30号", "over the summer", "旺季"])
def test_a_time_that_cannot_be_placed_is_found_but_has_no_days(periods, text):
    assert [(span.past, span.future) for span in periods(text)] == [(None, None)]


@pytest.mark.parametrize(
    "text", ["May I see it", "it sat there", "ten a day", "一天多少", "哪天最多"]
)
def test_words_that_only_look_like_dates_are_no_period(periods, text):
    assert periods(text) == []


def test_two_months_joined_by_and_are_two_periods(periods):
    assert [span.past.start.month for span in periods("January and February")] == [1, 2]


def test_last_month_in_january_is_in_the_year_before(periods):
    assert days(periods("last month", date(2032, 1, 31))[0].past) == "2031-12-01 2031-12-31"
