from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

WORDS = """how many|copies|loans|by|branch|top|the second one|it|those|except|not|last month|May|31
0|9999999999|-3|1.5|to|vs|and|?|,|(|{book}|'|yes|no|move|from|here|remember|forget|all|2L|x|多少
上个月|第二个|它|不算|两|万|到|之间|同比|呢|周|年|最多|回到|最开始|问题|天|以上|🙂|\u200b"""
PIECES = WORDS.replace("\n", "|").split("|")


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_no_jumble_of_words_makes_the_planner_fail(library, data):
    things = library.services.reader.catalogue.entities.values()
    names = [thing.name for each in things for thing in list(each.values())[:2]]
    message = " ".join(data.draw(st.lists(st.sampled_from(PIECES + names), min_size=1, max_size=7)))
    assert library.run(message, "t", library.new_turn()).reply.status != "fallback"
