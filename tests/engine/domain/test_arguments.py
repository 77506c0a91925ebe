import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.domains.library import DOMAIN
from assistant.engine.core import algebra as a
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.domain.arguments import all_tools, arguments_of, step_from

TOOLS = all_tools(DOMAIN)
MAY = Period(start="2025-05-01", end="2025-05-31")

keys = st.text("aZ9 ,;|[]=!'\"*-.书\\", min_size=1, max_size=6).filter(lambda key: key != "*")
by_dimension = st.dictionaries(st.sampled_from(["book", "品牌"]), st.tuples(keys, keys), max_size=2)
filters = {
    "include": by_dimension,
    "exclude": by_dimension,
    "period": st.sampled_from([None, "all", MAY]),
}
own = {**filters, "ignoring": st.sampled_from([(), ("branch",)])}
names = st.sampled_from(["copies", "order", "notes", "count"])
figures = st.recursive(
    st.builds(a.MeasureOf, name=names, **own)
    | st.builds(a.FieldOf, record=names, name=st.just("from"), **own)
    | st.builds(a.Count, of=names, **own),
    lambda inner: (
        st.builds(a.Difference, left=inner, right=inner)
        | st.builds(a.Ratio, left=inner, right=inner)
        | st.builds(a.Share, of=inner, across=st.lists(names, max_size=2))
        | st.builds(a.Change, of=inner, base=st.sampled_from(["previous", "year", MAY]))
        | st.builds(a.Aggregate, of=inner, over=names)
    ),
    max_leaves=3,
)
numbers = st.floats(allow_nan=False, allow_infinity=False)
simple = st.builds(a.Holds, name=names, negated=st.booleans(), **own) | st.builds(
    a.Compare, left=figures, right=numbers | figures
)
ranks = st.builds(a.Rank, figure=figures, n=st.none() | st.just(3), skip=st.integers(0, 1))
queries = st.builds(
    a.Query,
    figures=st.lists(figures, max_size=2),
    by=st.lists(names, max_size=2),
    where=st.lists(simple | st.builds(a.AnyOf, tests=st.tuples(simple, simple)), max_size=2),
    rank=st.none() | ranks,
    after=st.none() | st.just(0),
    **filters,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(queries)
def test_a_query_is_read_back_from_its_arguments(query):
    assert step_from(TOOLS["query"], arguments_of(query), DOMAIN) == query


def test_a_tools_request_is_read_back_from_its_arguments():
    roles = {"from": "CEN", "to": "HIL"}
    move = Request(tool="move_copies", include={"book": ("B01",)}, roles=roles, quantity=2)
    assert step_from(TOOLS["move_copies"], arguments_of(move), DOMAIN) == move


def test_the_notation_means_what_it_says():
    given = {
        "figures": "loans[branch=A, period=2025-05-01..2025-05-31] - loans / copies",
        "filters": ["book=Pen, ink & paper|B02", "genre != Poetry"],
        "where": ["not idle or copies >= mean(copies, over=book)[genre=*]"],
        "limit": None,
    }
    loans, copies = a.MeasureOf(name="loans"), a.MeasureOf(name="copies")
    there = loans.but(include={"branch": ("A",)}, period=MAY)
    mean = a.Aggregate(function="mean", of=copies.but(ignoring=("genre",)), over="book")
    tests = (a.Holds(name="idle", negated=True), a.Compare(left=copies, op=">=", right=mean))
    assert step_from(TOOLS["query"], given, DOMAIN) == a.Query(
        figures=(a.Difference(left=there, right=a.Ratio(left=loans, right=copies)),),
        include={"book": ("Pen, ink & paper", "B02")},
        exclude={"genre": ("Poetry",)},
        where=(a.AnyOf(tests=tests),),
    )


@pytest.mark.parametrize(
    ("given", "lifted"),
    [
        ({}, ()),
        ({"filters": ["branch=A"]}, ()),
        ({"filters": ["book=B01|B02"]}, ("book",)),
        ({"filters": ["genre=Poetry"]}, ("book",)),
        ({"by": ["genre", "book"]}, ("book",)),
        ({"after": 0}, ("book",)),
    ],
)
def test_an_aggregate_over_all_is_the_plain_one_where_nothing_narrows_it(given, lifted):
    asked = {"by": ["book"], "where": ["copies > mean(copies,book)[book=*]"], **given}
    assert step_from(TOOLS["query"], asked, DOMAIN).where[0].right.of.ignoring == lifted


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"figures": ["copies * 2"]}, "expected the end"),
        ({"figures": ["copies[branch=A"]}, "expected ]"),
        ({"figures": ["mean(copies)"]}, "cannot read mean"),
        ({"figures": ["(" * 500]}, "too many parts"),
        ({"where": ["not copies > 2"]}, "expected the end"),
        ({"where": ["copies > 1e999"]}, "finite"),
        ({"filters": ["Moby Dick"]}, "expected dimension=value"),
        ({"filters": ["from=A|B"]}, "one value"),
        ({"period": "last week"}, "not a period"),
        ({"period": "2025-05-31..2025-05-01"}, "not a period"),
        ({"limit": 3}, "need a figure"),
        ({"measures": ["copies"]}, "It takes figures"),
    ],
)
def test_what_cannot_be_read_is_named(given, error):
    with pytest.raises(InvalidPlan, match=error):
        step_from(TOOLS["query"], given, DOMAIN)
