"""What a reading is about: the entities that it names, and what it takes over from the thread."""

from assistant.engine.core.algebra import Keys, Query
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import DOCUMENTS, LOOKUP, QUERY, Step
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.domain.domain import Domain
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.questions import Unclear
from assistant.engine.planning.readings import NONE, SAME, Reading, bare_name
from assistant.engine.queries.flat import as_query
from assistant.engine.queries.outline import inside, rows_of


def last_step(focus: Focus, domain: Domain) -> Step | None:
    last = focus.request
    return as_query(last, domain) if last and last.tool in (QUERY, LOOKUP) else last


def inherited(reading: Reading, focus: Focus, domain: Domain) -> Query:
    """The query that the reading's operators start from. For a new question it is empty."""
    last, clause = last_step(focus, domain), reading.clause
    if reading.ask != SAME and "follow" not in reading.labels:
        # Even a new question takes "there" and "that month" from the last one.
        there = last.include if last and clause.has("pronoun.place") else {}
        return Query(
            include={n: keys for n, keys in there.items() if clause.family(n) != clause.main},
            period=last.period if last and clause.has("pronoun.time") else None,
        )
    named = {clause.family(span.dimension) for span in clause.of_kind("thing", "ordinal")}
    if focus.missed and clause.main not in named:
        raise Unclear(clause.main)  # After a miss, a follow-up is a miss.
    if last is None or (last.tool == DOCUMENTS and not last.include):
        return Query()
    kept = Query(include=last.include, exclude=last.exclude, roles=last.roles, period=last.period)
    rows = shown_rows(last, focus, domain)
    if reading.ask == SAME:
        if not isinstance(last, Query):
            return kept
        # "And year on year?" after a top ten is about those ten, and not a new ranking.
        adds = "compare" in reading.labels and last.rank and last.rank.n and not _is_change(last)
        adds = adds or reading.labels.get("trend", "").startswith("why")
        adds = adds or reading.labels.get("edit") == "total"
        if rows and ((adds and "order" not in reading.labels) or clause.has("pronoun.many")):
            cut = last.rank and last.rank.n
            return last.but(include=last.include | rows, rank=None) if cut else last
        return last
    if role := next((r for r in (domain.leading_role, *last.roles) if r in last.roles), None):
        kept = kept.but(include={domain.roles[role]: (last.roles[role],)} | kept.include)
    if isinstance(last, Query) and _is_only_a_new_measure(reading, last, domain):
        return last
    if isinstance(last, Query) and reading.labels.get("operator") in ("mean", "median"):
        summary = any(each.kind in ("count", "aggregate") for each in last.figures[:1])
        if summary and last.by and not (last.rank or last.where or named):
            return kept.but(by=last.by)  # "And their average price?" is asked of each group.
    pointing = clause.has("pronoun", "cue.only") or clause.of_kind("ordinal")
    tests = reading.ask in domain.condition or reading.names("where")
    if tests and not pointing and isinstance(last, Query) and last.where:
        return kept  # "And what is low?" keeps the place, and lets go of the list.
    if isinstance(last, Query) and last.where and not (rows or tests or reading.ask in domain.tool):
        # A total or a count lists nothing, so its tests say what "those" are.
        return kept.but(
            where=tuple(test for test in last.where if test.kind != "compare" or pointing)
        )
    if any(len(keys) >= MAX_TABLE_ROWS for keys in rows.values()):
        if not isinstance(last, Query) or (last.rank and last.rank.n):
            raise Unclear(clause.main)
        return kept.but(
            where=last.where
        )  # The list is too long to name, so its tests stand for it.
    return kept.but(include=_meant(reading, kept.include, rows, focus, last, domain))


def shown_rows(last: Step, focus: Focus, domain: Domain) -> Keys:
    """The entities that the last answer listed."""
    listed = rows_of(last, domain)[:1] if isinstance(last, Query) else last.group_by
    if isinstance(last, Query) and last.rank and last.rank.within:
        listed = tuple(name for name in last.by if name not in last.rank.within)
    names = [name for name in listed if focus.keys.get(name)] or list(focus.keys)[:1]
    return {name: tuple(focus.keys[name]) for name in names if focus.keys[name]}


def _meant(
    reading: Reading, include: Keys, rows: Keys, focus: Focus, last: Step, domain: Domain
) -> Keys:
    """The filters of a new ask about the last answer."""
    clause, main = reading.clause, reading.clause.main
    single = {name: tuple(keys) for name, keys in focus.keys.items() if len(keys) == 1}
    ranked = bool(last.rank if isinstance(last, Query) else last.order)
    plural = clause.has("pronoun.many", "pronoun.that") or "order" in reading.labels
    if any(domain.dimension[name].exact for name in include.keys() & domain.dimension.keys()):
        # From an order to the stock of what is on it.
        return include | {main: tuple(focus.keys[main])} if focus.keys.get(main) else include
    fields = [each.name for each in getattr(last, "figures", ()) if each.kind == "field"]
    fields += [
        name for name in getattr(last, "by", ()) if name != main and main in single | include
    ]
    about = {name: single[name] for name in fields if name in single}
    listing = reading.ask.partition(".")[0]
    # After "who supplies it?", "they" are the supplier, whatever the product.
    theirs = clause.has("pronoun.many", "pronoun.place") or listing in about or reading.ask == main
    if about and theirs and all(len(keys) == 1 for keys in rows.values()):
        return about
    if listing in domain.dated_things and listing != reading.ask and focus.keys.get(listing):
        return include | {listing: tuple(focus.keys[listing])}  # "How many are on that order?"
    if listing != main and listing in include and listing != reading.ask:
        return {listing: include[listing]}  # A supplier's own field, whatever was listed of it.
    pointed = {keyword.name for keyword in clause.operators if keyword.group == "pronoun"}
    if pointed == {"one"} and main not in rows and len(include.get(main, ())) == 1 and not ranked:
        return include  # After one product's stock by store, "it" is the product.
    if pointed == {"place"} and main not in rows and listing in (main, *domain.condition):
        # "What is low there?" keeps the place alone.
        include = {name: keys for name, keys in include.items() if name != main}
        single.pop(main, None)
    for name, keys in rows.items():
        if keys[1:] and clause.has("pronoun.one", "pronoun.place") and not plural:
            if not ranked:
                raise Unclear(name, keys)
            rows = {name: keys[:1]}
    places = {n: keys for n, keys in single.items() if n == main or clause.has("pronoun.place")}
    return include | places | rows


def with_named(query: Query, reading: Reading, domain: Domain) -> Query:
    """A new entity replaces the old ones of its family: a region replaces a store."""
    clause = reading.clause
    include = keys_of(reading.having("thing", NONE, "part"))
    exclude = keys_of(reading.having("thing", "not"))
    roles = {
        role: span.keys[0] for span, role in reading.spans if role in domain.roles and span.keys
    }
    said = [span for span, role in reading.spans if role in domain.roles]
    if len({*roles.values()}) < len({span.keys for span in said}) or len({*roles.values()}) < len(
        roles
    ):
        raise InvalidPlan("each role takes one entity")
    for span in reading.having("thing", "old", "also"):
        others = (
            s for s, role in reading.spans if role not in ("old", "also") and s.kind == "thing"
        )
        replaced = any(clause.family(s.dimension) == clause.family(span.dimension) for s in others)
        if not (
            replaced or clause.has("also", "link.list", "cue.whole", "cue.any", "link.dismiss")
        ):
            raise InvalidPlan("a name is left out only in favour of another, or of all")

    dropped = {clause.family(name) for name in include}
    # Another supplier takes the place of the old one, and the brand beside it stays.
    exchanged = {clause.family(n) for n in include if n in query.include and n != clause.family(n)}
    paired = (
        reading.labels.get("operator") in ("share", "difference", "ratio") and reading.ask == SAME
    )
    if paired or (clause.main not in include and clause.has("pronoun.many", "cue.only")):
        dropped = set()  # "Only those of that brand" narrows the list.
    if any(name in domain.dimension and domain.dimension[name].exact for name in include):
        dropped = set(clause.scanner.families.values())
    edit = reading.labels.get("edit", "")
    dropped |= {clause.family(edit.removeprefix("drop="))}
    for name, keys in keys_of(reading.having("thing", "also")).items():
        if reading.ask == SAME and name in query.include and not clause.has("cue.whole", "cue.any"):
            include[name] = tuple(dict.fromkeys((*query.include[name], *keys)))  # "And York too".
        dropped |= {clause.family(name)}
    if clause.has("cue.whole") and reading.labels.get("operator") != "share":
        dropped |= set(clause.scanner.families.values()) - {clause.main}
    # "And by store?" after a question about one store lets go of that store.
    regrouped = [
        name for name in reading.names("by", "within") if len(query.include.get(name, ())) == 1
    ]
    old = {
        name: keys
        for name, keys in query.include.items()
        if name not in regrouped
        and (clause.family(name) or name)
        not in (dropped if name in exchanged else dropped - exchanged)
    }
    left_out = {
        name: keys
        for name, keys in query.exclude.items()
        if name not in include and f"drop={clause.family(name)}" != edit
    }
    include = old | include
    for name, keys in exclude.items():
        if rest := tuple(key for key in include.pop(name, ()) if key not in keys):
            include[name] = rest
        elif not any(domain.roles[role] == name for role in roles):
            left_out[name] = tuple(dict.fromkeys((*left_out.get(name, ()), *keys)))
    return query.but(include=include, exclude=left_out, roles=query.roles | roles)


def narrowing(query: Query, reading: Reading) -> Keys:
    """ "Which store" and "all stores" leave the warehouse out, unless it is named."""
    clause, found = reading.clause, Keys()
    for keyword in (each for each in clause.keywords if each.group == "narrows"):
        dimension, _, key = keyword.name.partition(".")
        placed = {dimension, clause.family(dimension)} & query.include.keys()
        if not (placed or dimension in query.by or reading.having("thing", "also", "own")):
            found[dimension] = (key,)
    return found


def keys_of(spans: list[Span]) -> Keys:
    found: Keys = {}
    for span in spans:
        name = span.dimension or ""
        found[name] = tuple(dict.fromkeys((*found.get(name, ()), *span.keys)))
    return found


def _is_change(query: Query) -> bool:
    return any(each.kind == "change" for figure in query.figures for each in inside(figure))


def _is_only_a_new_measure(reading: Reading, last: Query, domain: Domain) -> bool:
    """ "And by revenue?" asks the same again. "What did those take?" does not."""
    clause, inner = reading.clause, [each for f in last.figures[:1] for each in inside(f)]
    old = [each.name for each in inner if each.kind == "measure"]
    fields = [each.name for each in inner if each.kind == "field"]
    if last.rank and not clause.has("pronoun", "rank", *QUESTION_WORDS) and not clause.spans:
        own = (word for word in clause.words if bare_name(reading.ask) in word.meanings)
        if any(clause.follows("cue.group", word.start) for word in own) and not reading.names("by"):
            return reading.ask in domain.measure or "." in reading.ask
    if fields == [bare_name(reading.ask)] and last.rank and last.rank.within:
        return "order" in reading.labels and not clause.has("pronoun")
    if old[:1] == [reading.ask] and not reading.clause.has("pronoun.one", "pronoun.place"):
        plain = not (
            reading.clause.has("pronoun", "question.amount") or reading.clause.of_kind("ordinal")
        )
        return plain or "order" in reading.labels
    if (
        not old
        or reading.ask not in domain.measure
        or reading.names("by")
        or "order" in reading.labels
    ):
        return False
    alike = domain.measure_reach[old[0]][1] == domain.measure_reach[reading.ask][1]
    return alike and not (
        clause.has("pronoun", "question.amount") or clause.of_kind("thing", "ordinal")
    )
