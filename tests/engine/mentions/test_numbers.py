from datetime import date

import pytest


@pytest.fixture
def scan(scanner):
    return lambda text: scanner.scan(scanner.lexicon.tokenise(text), [], date(2031, 3, 12))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("thirty-six", 36),
        ("two dozen", 24),
        ("three hundred twenty", 320),
        ("1,250", 1250),
        ("2.5k", 2500),
        ("三十六", 36),
        ("两百零五", 205),
        ("三百六", 360),
        ("一万二", 12_000),
        ("1.5万", 15_000),
        ("３６", 36),
        ("send -4", -4),
    ],
)
def test_numbers_are_read_as_people_write_them(scan, text, value):
    assert [(span.kind, span.value) for span in scan(text)] == [("number", value)]


@pytest.mark.parametrize("text", ["which one", "查一下一共多少", "the same one"])
def test_a_one_that_counts_nothing_is_no_number(scan, text):
    assert scan(text) == []


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("fewer than 12", ("<", 12, None)),
        ("no more than $12", ("<=", 12, None)),
        ("12 units or more", (">=", 12, None)),
        ("不到十二本", ("<", 12, None)),
        ("不超过12", ("<=", 12, None)),
        ("十二本以上", (">", 12, None)),
        ("between 3 and 12", (">=", 3, 12)),
        ("3到12之间", (">=", 3, 12)),
    ],
)
def test_a_comparison_and_its_number_make_one_threshold(scan, text, limits):
    assert [(span.op, span.value, span.upper) for span in scan(text)] == [limits]


@pytest.mark.parametrize(
    ("text", "place"),
    [("the third one", 3), ("第三个", 3), ("the last one", -1), ("the runner-up", 2)],
)
def test_ordinals_give_a_place(scan, text, place):
    assert [(span.kind, span.value) for span in scan(text)] == [("ordinal", place)]


def test_sizes_are_the_same_in_any_spelling(scanner):
    spellings = ["3L", "3 litres", "three liter", "三升", "3公升"]
    stems = {tuple(token.stem for token in scanner.lexicon.tokenise(each)) for each in spellings}
    assert stems == {("3", "l")}
