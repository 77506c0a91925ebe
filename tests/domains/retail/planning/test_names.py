import pytest

from tests.domains.retail.planning.conftest import query


@pytest.mark.parametrize(
    ("message", "sku"),
    [
        ("how many wooden trains do we have", "T20"),
        ("how many train tracks do we have", "T21"),
        ("low loader stock", "T22"),
        ("how many stock cars are in stock", "T31"),
        ("how many spinning tops have we got", "T30"),
        ("how many harmnicas do we have", "T33"),
        ("how many marbles do we have", "T32"),
        ("stock of the 3 litre poster paint", "T11"),
        ("t-33 stock", "T33"),
        ("stock of 5012345678900", "T10"),
        ("三升的广告颜料还有多少", "T11"),
        ("口琴库存多少", "T33"),
        ("绿珠还有多少", "T32"),
        ("平板托车还有多少", "T22"),
        ("harmonica还有多少", "T33"),
    ],
)
def test_a_product_is_found_as_people_type_it(chat, message, sku):
    assert chat(message) == [query("on_hand", include={"product": [sku]})]


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("how many red marbles do we have", ["Green Marbles"]),
        ("红色玻璃弹珠还有多少", ["绿色玻璃弹珠"]),
        ("how many harmonicas in Bristow", ["Bristol"]),
        ("how much poster paint 5L do we have", ["Poster Paint 1L", "Poster Paint 3L"]),
        ("how many kites do we have", []),
        ("风筝还有多少", []),
        ("how many harmonicas in Leeds", []),
        ("烟台店的口琴上周卖了多少", []),
        ("leeds branch harmonica stock", []),
        ("when does KT-9999 arrive", []),
    ],
)
def test_a_name_that_may_be_another_thing_is_asked_about(chat, message, options):
    assert chat(message) == []
    assert (chat.reply.status, chat.reply.options) == ("clarify", options)


@pytest.mark.parametrize(
    ("answer", "skus"),
    [
        ("the 3L", ["T11"]),
        ("一升的", ["T10"]),
        ("the second one", ["T11"]),
        ("Poster Paint 1L", ["T10"]),
        ("both", ["T10", "T11"]),
    ],
)
def test_a_short_answer_completes_the_question(chat, answer, skus):
    (step,) = chat("how much poster paint is there in York", answer)
    assert step["include"] == {"product": skus, "location": ["YRK"]}


def test_a_new_question_drops_ours(chat):
    (step,) = chat("how much poster paint is there in York", "what is the price of the harmonica")
    assert [figure["name"] for figure in step["figures"]] == ["unit_price"]
    assert step["include"] == {"product": ["T33"]}


def test_a_code_that_is_a_common_word_needs_capitals(chat):
    assert "location" not in chat("how many harmonicas are on hand")[0]["include"]
    assert chat("how many harmonicas at ON")[0]["include"]["location"] == ["ON"]


def test_an_explained_word_is_known_next_time_but_a_choice_is_not(chat):
    chat("how many mouth organs do we have", "harmonica", "poster paint stock", "the 3L")
    assert chat("how many mouth organs in York")[0]["include"]["product"] == ["T33"]
    assert chat("how much poster paint do we have in Bath") == []


def test_a_word_for_ranking_is_not_taken_for_a_category_of_that_name(chat):
    chat("top 2 products by units sold last month")
    assert chat.rows == [["Spinning Top", 99], ["Low Loader", 75]]


def test_a_bare_code_keeps_the_last_language(chat):
    chat("口琴库存多少", "T30")
    assert chat.reply.language == "zh"
