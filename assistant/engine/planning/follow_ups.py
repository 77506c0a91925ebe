"""Whether a clause follows on from the last request, and what it then takes over."""

from assistant.engine.core.plan import QUERY, Request
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import Shape, shape_of
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import VARIANT
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.references import Unclear, rows_meant


def carried(
    request: Request, clause: Clause, shape: Shape, focus: Focus, domain: Domain, same: bool
) -> Request:
    """The request with all that it takes over from the focus. `same` marks the focus's own."""
    named = any(clause.family(span.dimension) == clause.main for span in clause.spans)
    lost = focus.missed and not named and clause.main in shape.filters
    if lost and _is_follow_up(clause, request, shape, focus, domain):
        raise Unclear(clause.main)
    if same:
        # "Which of those…" and "and year on year?" are about the rows that were shown.
        compared = (
            request.limit
            and not request.compare
            and clause.of_kind("compare")
            and not clause.best("order")
        )
        if compared and (
            rows := {n: tuple(focus.keys[n]) for n in request.group_by if focus.keys.get(n)}
        ):
            return request.but(include=request.include | rows, limit=None, order=None)
        if (request.limit or request.thresholds) and clause.has("pronoun.many"):
            rows = rows_meant(clause, focus, shape, ())
            return request.but(include=request.include | rows, limit=None, thresholds=())
        return request
    own = [span.keys for span in clause.of_kind("thing") if span.dimension == clause.main]
    edits = focus.request if shape.needs and (clause.leaning("follow") > 0 or not own) else None
    for offer in filter(None, (focus.suggestion, edits)):
        if offer.tool == request.tool and all(
            keys == offer.include.get(clause.main) for keys in own
        ):
            return offer
    if _is_follow_up(clause, request, shape, focus, domain):
        return _inherited(request, clause, shape, focus, domain)
    return request


def _is_follow_up(
    clause: Clause, request: Request, shape: Shape, focus: Focus, domain: Domain
) -> bool:
    families, main = clause.reader.scanner.families, domain.dimensions[0].name
    things, leaning = clause.of_kind("thing"), clause.leaning("follow")
    if focus.request is None:
        if not things and leaning > 0.2 and clause.has("pronoun") and main in shape.filters:
            raise Unclear(main)
        return False
    if clause.has("cue.reset"):
        return False
    if clause.has("pronoun.many") and focus.keys and not things and leaning > -1.6:
        return True
    pointing = any(span.value or span.unit == VARIANT for span in things)
    if clause.has("pronoun.place") or clause.is_continuation or pointing:
        return True
    named = {families[span.dimension] for span in things if span.dimension}
    asked = {families[name] for name in focus.request.include}
    if named == {main} and asked - {main} and clause.has("pronoun.many"):
        return True  # "And their harmonicas?" stays in that store.
    shown = focus.keys.get(main, ())
    if named == {main} and asked and main not in asked and all(s.keys[0] in shown for s in things):
        return leaning > -0.7  # One of those just listed for a store.
    if main in named or any(domain.dimension[name].exact for name in named):
        return leaning > 0.3
    # What lacks a subject of its own is more likely to mean the last one.
    sweeping = clause.best("order") or clause.has("cue.whole", "cue.any", "cue.group")
    # Revenue makes sense for a whole business, but a count of units seldom does.
    in_units = request.measures and domain.measure[request.measures[0]].kind != "money"
    elliptical = not (things or sweeping or clause.of_kind("period"))
    elliptical |= bool(in_units and not sweeping and main in focus.request.include)
    if (request.fields or shape.needs) and not (
        things or clause.best("order") or clause.has("cue.any", "sort")
    ):
        return leaning > -1.5
    lacking = elliptical * (1.3 if in_units and not things else 0.8)
    return leaning + max((0.7 if things else 1.3) * clause.has("pronoun"), lacking) > 0


def _inherited(
    request: Request, clause: Clause, shape: Shape, focus: Focus, domain: Domain
) -> Request:
    """A new ask about the same subject: the filters, the rows and the period that it can use."""
    last, families = focus.request or request, clause.reader.scanner.families
    main = domain.dimensions[0].name
    include = {name: keys for name, keys in last.include.items() if name in shape.filters}
    if request.record and clause.leaning("count") > 0 and not clause.has("pronoun"):
        include.pop(request.record, None)  # "How many stores?" does not count the last one named.
    if role := next((r for r in (domain.leading_role, *last.roles) if r in last.roles), None):
        include.setdefault(domain.roles[role], (last.roles[role],))
    if any(domain.dimension[name].exact for name in last.include.keys() - include.keys()):
        # From an order to the stock of what is on it.
        include |= {main: tuple(focus.keys[main])} if focus.keys.get(main) else {}
    found = {
        name: tuple(focus.keys[name])
        for name in last.fields
        if name in shape.filters and name in focus.keys
    }
    theirs = clause.has("pronoun.many", "pronoun.place") or request.record in found
    if (
        main in map(families.get, found)
        and theirs
        and len(focus.keys.get(last.record or "", ())) == 1
    ):
        # After "who supplies it?", "they" are the supplier, whatever the product.
        return request.but(include=found)
    same_time = _has_a_time(request, domain) and _has_a_time(last, domain)
    same_time &= shape.looks_ahead == shape_of(last, domain).looks_ahead
    if main not in include and _has_a_time(last, domain) and not same_time:
        # "All shops" in a question on sales was not meant to keep the warehouse out of the next.
        lists = clause.reader.scanner.lexicon.lists
        include = {n: keys for n, keys in include.items() if f"narrows.{n}.{keys[0]}" not in lists}
    request = request.but(
        include={
            name: keys
            for name, keys in include.items()
            if name in (*shape.filters, *shape.roles.values())
        },
        exclude={name: keys for name, keys in last.exclude.items() if name in shape.filters},
        roles={role: key for role, key in last.roles.items() if role in shape.roles},
        period=last.period if same_time else None,
    )
    if same_time and request.tool == last.tool and _is_only_a_new_measure(clause):
        kept = ("group_by", "order", "limit", "compare")
        return request.but(**{part: getattr(last, part) for part in kept})
    named = {families.get(span.dimension or "") for span in clause.of_kind("thing")}
    replaced = {name for name in families if families[name] in named}
    implied = request.tool in domain.tool and not (shape.needs or named or clause.has("cue.group"))
    # "What is it worth?" can be asked of a whole list.
    implied |= any(domain.measure[name].kind == "money" for name in request.measures) and bool(
        last.condition
    )
    return request.but(
        include=request.include
        | rows_meant(clause, focus, shape, replaced, implied, [request.record or ""])
    )


def widened(request: Request, clause: Clause) -> Request:
    """Drop what the follow-up lets go of: "in any store", "across the whole chain"."""
    families = clause.reader.scanner.families
    main = next(iter(families))
    freed = {
        cue.name
        for cue in clause.keywords
        if cue.group == "noun" and clause.follows("cue.any", clause.list_start(cue.start))
    }
    if clause.has("cue.whole"):
        freed |= set(families.values()) - {main}
    freed |= {name for name in families if families[name] in freed - {main}}
    if clause.has("cue.everything"):
        freed |= {name for name in families if families[name] == main}
    return request.but(include={n: keys for n, keys in request.include.items() if n not in freed})


def _is_only_a_new_measure(clause: Clause) -> bool:
    """ "And by revenue?" ranks the same way again. "What did those take?" does not."""
    return not clause.has("pronoun", "question.amount") and not clause.of_kind("thing")


def _has_a_time(request: Request, domain: Domain) -> bool:
    """Whether a period is a natural part of the request, and so worth carrying over."""
    if request.tool == QUERY:
        inputs = domain.inputs(*request.measures)
        return bool(inputs) and all(measure.default_days for measure in inputs)
    tool = domain.tool.get(request.tool)
    return bool(tool and tool.period and "group_by" in tool.takes)
