"""Weighs the classifier's asks against the conversation, and decides when it is too unsure."""

from assistant.engine.core.plan import DOCUMENTS, QUERY, SAY
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import shape_of
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME, is_about_data, request_for

Asks = list[tuple[str, float]]

# All on the classifier's scale, where 0 is even odds and a typical example scores 1.
_LEAST_SCORE = -0.6
_LEAST_TO_REMEMBER = 0.1
_LEAST_BY_WORDING = 0.0
_LEAST_IF_STRANGE = 0.25
NEAR_TIE = 0.08
# A runner-up this close is taken when the best ask has no place for one of the spans.
WITHIN_REACH = 0.45
_NUDGE = 0.3
_CONSIDERED = 6


def likely_asks(clause: Clause, focus: Focus, domain: Domain) -> Asks:
    """Best first. Empty when none is likely enough to act on."""
    if bare := _for_a_bare_name(clause, focus, domain) or _for_a_bare_amount(clause, focus, domain):
        return [(bare, 1.0)]
    scores = {
        ask: score for ask, score in clause.asks[:_CONSIDERED] if ask != SAME or focus.request
    }
    almost_named = any(span.keys and span.end - span.start > 2 for span in clause.spans)
    # A question on policy may hold any word, so it is also judged with doubtful names unmasked.
    for ask, score in clause.plain.asks[:_CONSIDERED]:
        if not is_about_data(ask) and not (ask == f"{SAY}.off_topic" and almost_named):
            scores[ask] = max(score, scores.get(ask, score))
    nudged = ((ask, score + _nudge(ask, clause, focus, domain)) for ask, score in scores.items())
    asks = sorted(nudged, key=lambda pair: -pair[1])
    best, score = asks[0]
    if dict(asks).get(DOCUMENTS, -9) > score - _benefit_of_doubt(best, score, clause, focus):
        return [(DOCUMENTS, score)]
    return asks if score >= _least_score(best, clause, focus) else []


def _benefit_of_doubt(best: str, score: float, clause: Clause, focus: Focus) -> float:
    """How far behind the documents may be and still be tried. They say when they hold no answer."""
    named = {clause.family(span.dimension) for span in clause.plain.of_kind("thing")}
    on_data = focus.request and focus.request.tool != DOCUMENTS and clause.leaning("follow") > 0
    if is_about_data(best) and (len(named) > 1 or on_data):
        return 0  # A policy is seldom about one product in one place.
    odd_names = clause.plain is not clause
    if score < -0.3 and (odd_names or _unseen(clause)) and not (best == SAME and clause.spans):
        return 2 * _NUDGE
    vague = score < 0.2 and (best.startswith(SAY) or not clause.of_kind("thing"))
    return _NUDGE * (best != SAME and (score < _LEAST_SCORE or odd_names or vague))


def _least_score(ask: str, clause: Clause, focus: Focus) -> float:
    """Words that questions about the data do not use raise the bar, unless a name is sure."""
    if not is_about_data(ask):
        changes_memory = ask != DOCUMENTS and not ask.startswith(SAY)
        return (
            _LEAST_TO_REMEMBER
            if changes_memory and not clause.has("memory.remember")
            else _LEAST_SCORE
        )
    names = [span for span in clause.of_kind("thing") if span.match != "near"]
    if any(span.match == "full" or span.end - span.start > 1 for span in names):
        return _LEAST_SCORE
    if len({span.dimension for span in names}) > 1 or (
        clause.has(f"term.{ask}") and not _unseen(clause)
    ):
        return _LEAST_SCORE
    nouns = (f"noun.{name}" for name in clause.families)
    familiar = clause.has("term") + clause.has("cue.whole", *nouns)
    if not (focus.request or len(clause.spans) > len(clause.of_kind("thing"))):
        # With no sure name, date or number, the wording is all that there is to go by.
        strange = _unseen(clause) > familiar or not (familiar or names)
        return _LEAST_IF_STRANGE if strange else _LEAST_BY_WORDING - 0.3 * bool(names)
    if _unseen(clause) <= familiar:
        return _LEAST_SCORE
    if focus.request:
        return _LEAST_SCORE if clause.has("pronoun") or ask == SAME else -0.3 if familiar else 0.1
    return 0.5


def _nudge(ask: str, clause: Clause, focus: Focus, domain: Domain) -> float:
    if ask == SAME:
        if clause.has("cue.correction") and clause.spans:
            return _NUDGE
        # "How many in York?" names its own ask, however much it sounds like a follow-up.
        own = clause.has("term", "question.amount") and not clause.has("cue.versus", "term.growth")
        return -_NUDGE * own
    if ask in (DOCUMENTS, f"{SAY}.no_data") and clause.has("unrecorded"):
        # "How many were returned?" cannot be answered, but a preamble may mention a return.
        asked = any(
            clause.is_in_question(c.start) for c in clause.keywords if c.group == "unrecorded"
        )
        return (3 if asked else 1.5) * _NUDGE
    if ask == DOCUMENTS:
        return _NUDGE / 2 * clause.has("term.rule")
    if clause.reader.writes(ask):
        # In doubt, look rather than propose a change.
        return -_NUDGE if dict(clause.asks)[ask] < -0.15 else -_NUDGE / 2
    terms = [cue for cue in clause.keywords if cue.group in ("term", "before_number")]
    if len({cue.start for cue in terms}) == 1 and clause.has(f"term.{ask}"):
        return _NUDGE / 2  # The one word of the trade in it is this ask's own.
    if stays := _stays_with_the_facts(ask, clause, focus, domain):
        return _NUDGE * stays
    if _lacks_its_order(ask, clause, focus, domain):
        return -1.5 * _NUDGE
    if focus.request and is_about_data(ask) and not clause.of_kind("thing"):
        # After a question about an order, "who is it with?" is about that order.
        orders = _orders(focus, domain)
        meant = [
            name for name in orders if name in focus.request.include or clause.has(f"noun.{name}")
        ]
        filters = shape_of(request_for(ask, domain), domain).filters
        return 2 * _NUDGE * any(name in filters for name in meant)
    return 0


def _stays_with_the_facts(ask: str, clause: Clause, focus: Focus, domain: Domain) -> int:
    """ "How many is that?" counts stock after its value, and sales after the revenue."""
    last = focus.request.measures[:1] if focus.request else ()
    follows = clause.leaning("follow") > 0 and clause.has("pronoun")
    if not last or ask not in domain.measure or clause.has("term") or not follows:
        return 0
    same = any(a.fact is b.fact for a in domain.inputs(ask) for b in domain.inputs(*last))
    return 1 if same else -(not clause.spans)


def _lacks_its_order(ask: str, clause: Clause, focus: Focus, domain: Domain) -> bool:
    """Whether it asks for a field of an order or the like, where none has come up."""
    record, _, fields = ask.partition(".")
    orders = {each.name for each in domain.dimensions if each.exact}
    last = focus.request
    if not (fields and record in orders and last and last.tool == QUERY):
        return False
    mentioned = {*focus.keys, *last.include, *(span.dimension for span in clause.spans)}
    return not (orders & mentioned or clause.has(f"noun.{record}"))


def _for_a_bare_name(clause: Clause, focus: Focus, domain: Domain) -> str | None:
    """A name with little else asks the same again, or for the first measure or its record."""
    things = clause.of_kind("thing")
    if not things or clause.has("term", "rank") or len(things) < len(clause.spans):
        return None
    ask, score = clause.asks[0]
    others = [item for item in clause.items if not item.span]
    if focus.request:
        asking = clause.has(*QUESTION_WORDS)
        return SAME if score < -0.5 and len(others) <= 6 and not asking else None
    if ask != SAME and (score > -0.3 or len(others) > 5 or not is_about_data(ask)):
        return None
    if others and (_unseen(clause) or any(span.match != "full" for span in things)):
        return None
    dimension = domain.dimension.get(things[0].dimension or "")
    if dimension and dimension.name in domain.record and (dimension.exact or not domain.measures):
        return dimension.name
    return domain.measures[0].name if domain.measures else None


def _for_a_bare_amount(clause: Clause, focus: Focus, domain: Domain) -> str | None:
    """After an answer about one order, "how many?" asks for its first amount."""
    bare = not (clause.spans or clause.has("term")) and len(clause.items) <= 7
    for name in _orders(focus, domain) if bare and clause.has("question.amount") else ():
        fields = domain.record[name].fields if name in domain.record else ()
        return next((f"{name}.{field.name}" for field in fields if field.kind == "number"), None)
    return None


def _orders(focus: Focus, domain: Domain) -> list[str]:
    """The dimensions, such as orders, of which the last answer was about exactly one."""
    about = {**focus.keys, **(focus.request.include if focus.request else {})}
    return [name for name, keys in about.items() if domain.dimension[name].exact and len(keys) == 1]


def _unseen(clause: Clause) -> int:
    words = [item.general for item in clause.items if not item.span and item.word.isalpha()]
    return sum(word not in clause.reader.classifier.vocabulary for word in words)
