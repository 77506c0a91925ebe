"""The shape of retail's golden set. `assistant eval` and `assistant demo all` play the scripts."""

from assistant.domains.retail import DOMAIN
from assistant.engine.core.wording import CJK
from assistant.engine.evaluation.scripts import load_demos, load_golden

# With 8 recent messages, the first turn is folded into the summary at the end of the fifth.
FIRST_TURN_AFTER_THE_FOLD = 5


def test_the_golden_set_is_large_bilingual_and_leans_on_the_summary():
    cases = load_golden(DOMAIN)
    long = [case for case in cases if any(line.needs == "summary" for line in case.turns)]
    assert len(cases) >= 60
    assert len(long) >= 10
    assert {bool(CJK.search(case.turns[0].say)) for case in long} == {True, False}


def test_a_turn_that_needs_the_summary_comes_after_one_has_formed():
    for script in (*load_golden(DOMAIN), *load_demos(DOMAIN)):
        early = script.turns[:FIRST_TURN_AFTER_THE_FOLD]
        assert not any(line.needs == "summary" for line in early), script.name
