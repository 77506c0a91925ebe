import pytest

from assistant.engine.core.shipped import shipped
from assistant.engine.knowledge.analyzer import Analyzer

ANALYZER = Analyzer([shipped("data") / "common"])


def matches(word, text):
    [term] = ANALYZER.terms(word)
    return not term.keys.isdisjoint(ANALYZER.keys(text))


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("shipped", "It ships."),
        ("libraries", "the library's door"),
        ("binding", "bindings"),
        ("ＲＥＮＥＷ", "renewed"),
        ("sign it off", "须经馆长批准"),
        ("阅览室", "二楼阅览室不得饮食"),
    ],
)
def test_a_word_matches_its_inflections_synonyms_and_translations(word, text):
    assert matches(word, text)


@pytest.mark.parametrize(("word", "text"), [("customer", "custom"), ("weight", "情节严重")])
def test_a_word_does_not_match_one_that_only_shares_its_letters(word, text):
    assert not matches(word, text)


def test_a_question_says_what_kind_of_answer_it_wants():
    gives = ANALYZER.answer_type("how long can i keep it").in_answer.search
    found = [bool(gives(text)) for text in ("three working days", "保存 6 年", "6 books")]
    assert found == [True, True, False]
