"""Decides a request's breakdown, ranking and count."""

from assistant.engine.core.dates import bucket
from assistant.engine.core.plan import LOOKUP, QUERY, Request
from assistant.engine.domain.validation import Shape
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.filters import Unused
from assistant.engine.queries.declarations import TIME_GRAINS

_TOP = 10
# What "by store" or "哪个店" adds to the classifier's own leaning.
_SAID_OUTRIGHT = 0.8


def with_grouping(
    request: Request, clause: Clause, shape: Shape, named: set[str], same: bool
) -> Request:
    """`named` holds the dimensions that the clause filters on. `same` marks a kept request."""
    groups = (n for n in shape.groups if n not in named or len(request.include.get(n, ())) > 1)
    leanings = {name: _leaning(name, clause) for name in groups}
    if request.tool == LOOKUP and not clause.has("cue.party"):
        # A list of records is broken down only by what the message mentions.
        unsaid = (n for n in leanings if n in clause.families and not clause.has(f"noun.{n}"))
        leanings |= dict.fromkeys(unsaid, -1)
    chosen = _chosen(leanings, request, clause)
    if same:
        request = _after_follow_up(request, clause, chosen, named)
    # "And by store?" after a question about one store lets go of that store.
    include = {n: keys for n, keys in request.include.items() if n not in chosen or len(keys) > 1}
    request = request.but(include=include, group_by=chosen or request.group_by)
    request = _with_order(request, clause, shape)
    _refuse_ranking_within_groups(request, clause)
    counts = clause.leaning("count") > 0 or (request.count and not chosen)
    # "How many kettles have the two shops got?" counts kettles, and not shops.
    nouns = [cue for cue in clause.keywords if cue.group == "noun"]
    asked = [cue.end for cue in clause.keywords if cue.tag == "question.amount"]
    if request.measures and clause.main in named and counts and asked and not same:
        counts = any(0 <= noun.start - end <= 2 for noun in nouns for end in asked)
    one_field = request.fields and not request.thresholds
    request = request.but(count=counts and "count" in shape.takes and not one_field)

    listed_anyway = request.tool == LOOKUP or (request.tool == QUERY and not request.measures)
    if (request.order or request.thresholds or request.count) and not (
        request.group_by or listed_anyway
    ):
        request = request.but(group_by=_implied(request, clause, leanings))
    if set(request.group_by) & set(TIME_GRAINS) and not clause.of_kind("compare"):
        request = request.but(compare=None)
    newly_ranked = request.order and (clause.best("order") or not same)
    if newly_ranked and not (request.limit or request.thresholds):
        request = request.but(limit=_usual_limit(request, clause))
    return request


def _leaning(name: str, clause: Clause) -> float:
    learned = clause.leaning(f"by {name}")
    starts = [cue.start for cue in clause.keywords if cue.tag == f"noun.{name}"]
    said = any(clause.follows("cue.group", clause.list_start(start)) for start in starts)
    said = said or any(cue.tag == "cue.group" and cue.start in starts for cue in clause.keywords)
    if not clause.is_well_taught(f"by {name}", "True"):
        # With few examples the words decide: "by author", "the most popular author".
        ranks = [cue.end for cue in clause.keywords if cue.group == "rank"]
        return (
            1
            if said or any(0 <= start - end <= 2 for start in starts for end in ranks)
            else learned
        )
    if said and name not in TIME_GRAINS:
        return learned + _SAID_OUTRIGHT
    # "The best seller in all stores" does not rank the stores.
    scope = starts and name != clause.main and all(clause.follows("cue.any", at) for at in starts)
    return learned - _SAID_OUTRIGHT * bool(scope and clause.has("rank"))


def _chosen(leanings: dict[str, float], request: Request, clause: Clause) -> tuple[str, ...]:
    names = sorted(
        (name for name in leanings if leanings[name] > 0), key=lambda name: -leanings[name]
    )
    if period := request.period:
        # "That month" is no breakdown by month.
        single = {
            g
            for g in TIME_GRAINS
            if g != "weekday" and bucket(period.start, g) == bucket(period.end, g)
        }
        names = [name for name in names if name not in single]
    two = len({clause.family(name) for name in names[:2]}) == 2 and not clause.best("order")
    return tuple(names[: 2 if two else 1])


def _after_follow_up(
    request: Request, clause: Clause, chosen: tuple[str, ...], named: set[str]
) -> Request:
    """A new breakdown, a total, or one member of the list ends the old ranking."""
    single = any(name in named and len(request.include[name]) == 1 for name in request.group_by)
    regrouped = chosen and chosen != request.group_by
    if not (single or regrouped or clause.leaning("total") > 0):
        return request
    if regrouped and clause.best("order") and not clause.has("term.growth", "cue.versus"):
        request = request.but(compare=None)
    limit = request.limit if clause.of_kind("number") else None
    thresholds = request.thresholds if clause.of_kind("threshold") else ()
    return request.but(group_by=(), order=None, limit=limit, count=False, thresholds=thresholds)


def _with_order(request: Request, clause: Clause, shape: Shape) -> Request:
    order = clause.best("order") or request.order
    if request.limit and not order and (request.measures or request.fields):
        scores = clause.scores.get("order", {})
        order = "least" if scores.get("least", -1) > scores.get("most", -1) else "most"
    if request.tool == LOOKUP:
        # Records are ranked by an amount or by how many each group has, never by a name.
        able = "thresholds" in shape.takes if request.fields else bool(request.group_by)
    else:
        able = "order" in shape.takes
    return request.but(order=order if able else None)


def _refuse_ranking_within_groups(request: Request, clause: Clause) -> None:
    """A request has one ranking, so it cannot give "the best product in each store"."""
    if not (request.order and clause.has("rank") and clause.has(f"noun.{clause.main}")):
        return
    for cue in (cue for cue in clause.keywords if cue.group == "noun" and cue.name != clause.main):
        each = next(
            (c for c in clause.keywords if c.tag == "cue.each" and c.end == cue.start), None
        )
        if each and cue.name in clause.families and not clause.has("link.total", "cue.whole"):
            text = as_typed(clause.tokens[each.start : cue.end])
            raise Unused(Span(kind="thing", start=each.start, end=cue.end, text=text))


def _implied(request: Request, clause: Clause, leanings: dict[str, float]) -> tuple[str, ...]:
    """What is ranked when the message does not say: the things compared, or else the likeliest."""
    several = [name for name, keys in request.include.items() if len(keys) > 1]
    free = [name for name in leanings if clause.family(name) not in request.include]
    free = [name for name in free if name not in request.include]
    if several or free:
        return (
            several[0]
            if several
            else max(free, key=lambda n: leanings[n] + 0.3 * (n == clause.main)),
        )
    # "Which store has the most?" cannot be about the one store named.
    ranked = [s for s in clause.spans if request.order and clause.has(f"noun.{s.dimension}")]
    for span in (*clause.of_kind("threshold"), *ranked):
        raise Unused(span)
    return tuple(request.include)[:1]


def _usual_limit(request: Request, clause: Clause) -> int | None:
    """One for "the best seller", ten for "best sellers", and all for "rank the stores"."""
    nouns = [clause.tokens[cue.end - 1].text for cue in clause.keywords if cue.group == "noun"]
    plural = any(noun.endswith("s") for noun in nouns) and not clause.has("pronoun.many", "cue.any")
    if not (plural or clause.has("sort")):
        return 1
    many = (
        request.group_by in ((), (clause.main,)) and len(request.include.get(clause.main, ())) < 2
    )
    return _TOP if many else None
