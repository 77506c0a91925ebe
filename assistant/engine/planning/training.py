"""Turns labelled examples into the decisions that the scorer learns from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, pairwise
from random import Random
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from assistant.engine.core.plan import DOCUMENTS
from assistant.engine.core.wording import CJK
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.masking import Item, neighbour_features
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import AMOUNTS, PLACEHOLDER, Example, read_examples
from assistant.engine.planning.features import Features, given_ask
from assistant.engine.planning.fitting import Row, fit
from assistant.engine.planning.generic import ask_taught
from assistant.engine.planning.readings import (
    ANY,
    HEADS,
    IDLE,
    NONE,
    REMARK,
    ROLES,
    SAME,
    WORD_ROLES,
    Weights,
    accounts_for,
    bare_name,
    is_about_data,
    said_by,
)

# Dates in examples are masked, so which day they are read on does not matter.
_ANY_DAY = date(2024, 1, 1)
# Words this rare in the examples stand in for the words of real messages that are no name.
_RARE = 4
_JOINS = {
    False: ("? ", "? and ", ", and ", " and ", ". also, ", "? also "),
    True: ("？", "，", "，另外", "？还有", "，顺便问下", "？另外"),
}
_PAUSES = {False: (", ", ". ", "! ", ": "), True: ("，", "，", "。", "！")}
# One line in this many is also joined to another, to teach where a second question starts.
_JOINED = 8
_Step = TypeVar("_Step")


def train(domain: Domain, scanner: Scanner) -> Weights:
    examples = read_examples(domain)
    parsed = [parse(example.text, scanner) for example in _shown(examples, "Reading examples")]
    counts = Counter(
        word
        for example, (clause, _) in zip(examples, parsed, strict=True)
        for word in (_vocabulary(clause.items) if is_about_data(example.ask) else ())
    )
    asks, labels, mentions, names = (list[Row]() for _ in range(4))
    for example, (clause, roles) in zip(_shown(examples, "Describing them"), parsed, strict=True):
        # Set in place, since a copy would lose the keywords that have been found.
        vars(clause).update(counts=counts, rare=int(is_about_data(example.ask)))
        features = Features(clause)
        whole, uses = features.of_clause(), aligned(example, clause, domain)
        asks += [(whole, {"ask": ask_taught(example.ask, clause)})] * (example.ask != ANY)
        if taught := _labels(example, uses, domain):
            labels.append((whole | given_ask(example.ask, domain), taught))
        mentions += _mention_rows(example, clause, features, roles, uses, domain)
        names += _name_rows(clause.items, counts) if is_about_data(example.ask) else ()
    mentions += _joined_rows(examples, scanner, counts, domain)
    one, two, three, four = map(fit, _shown([asks, labels, mentions, names], "Fitting"))
    return Weights(one, two, three, four, dict(counts))


def _shown(steps: Sequence[_Step], title: str) -> Iterable[_Step]:
    """With a progress bar, if someone is watching."""
    console = Console(stderr=True)
    return track(steps, title, console=console, transient=True, disable=not console.is_terminal)


def parse(text: str, scanner: Scanner) -> tuple[Clause, dict[int, str]]:
    """The line as a clause, and the role of each placeholder by the token that it starts at."""
    tokens = scanner.lexicon.tokenise(text, masks=True)
    spans, roles = [], {}
    for at, token in enumerate(tokens):
        if found := PLACEHOLDER.fullmatch(token.raw):
            name, role = found.groups()
            kinds = dict(
                zip(AMOUNTS, ("period", "threshold", *["number"] * 3, "ordinal"), strict=True)
            )
            kind = kinds.get(name, "thing")
            spans.append(
                Span.model_validate({"kind": kind, "start": at, "end": at + 1, "dimension": name})
            )
            roles[at] = role or (name if name in ("limit", "quantity", "nth") else NONE)
    return Clause(tokens, scanner.scan(tokens, spans, _ANY_DAY), scanner, {}), roles


def aligned(example: Example, clause: Clause, domain: Domain) -> dict[int, tuple[str, str]]:
    """The role and meaning of each word, by its place. What no word says is at the place -1."""
    covered, within = said_by(example.ask, domain), {n for r, n in example.uses if r == "within"}
    uses = [
        (role, name)
        for role, name in sorted(set(example.uses), key=lambda use: (ROLES.index(use[0]), use[1]))
        if not (role == "by" and name in within)
        and not (role in ("by", "rank", "tested", "also") and name in covered)
    ]
    found: dict[int, tuple[str, str]] = {}
    for word in (word for word in clause.words if covered.isdisjoint(word.meanings)):
        fitting = [
            (role, name)
            for role, name in uses
            if name in word.meanings and role in WORD_ROLES[clause.scanner.kinds[name]]
        ]
        new = [use for use in fitting if use not in found.values()]
        found[word.start] = (new or fitting or [(IDLE, "")])[0]
    for role, name in [use for use in uses if use not in found.values()][:1]:
        found[-1] = role, ANY if name == bare_name(example.ask) else name
    return found


def _labels(
    example: Example, uses: Mapping[int, tuple[str, str]], domain: Domain
) -> dict[str, str]:
    if not is_about_data(example.ask):
        return {"follow": example.labels.get("follow", NONE)} if example.ask == DOCUMENTS else {}
    labels = dict.fromkeys(HEADS, NONE) | example.labels
    if labels["size"] == NONE:
        del labels["size"]  # Only some lines say how long their ranking is.
    if example.ask == SAME:
        del labels["follow"]
    if example.ask != ANY:
        labels["implied"] = "=".join(uses.get(-1, [NONE]))
    return labels


def _mention_rows(
    example: Example,
    clause: Clause,
    features: Features,
    roles: Mapping[int, str],
    uses: Mapping[int, tuple[str, str]],
    domain: Domain,
) -> Iterator[Row]:
    ask, about_data = example.ask, is_about_data(example.ask)
    for odd in clause.unknown if about_data or ask == "say.no_data" else ():
        yield features.of_mention(odd.start, odd.stop), {"unknown": IDLE if about_data else NONE}
    if ask != REMARK:
        yield from ((features.of_cut(at), {"cut": NONE}) for at in clause.cuts)
    if not about_data or ask == ANY:
        return
    for word in clause.words:
        own = features.of_mention(word.start, word.end)
        yield own, {"leads": str(bare_name(ask) in word.meanings)}
        if word.start in uses:
            role, meaning = uses[word.start]
            sense = (
                {"sense": meaning} if meaning and word.meanings[1:] and word.tag[0] != "<" else {}
            )
            yield own | given_ask(ask, domain, word.tag), {"word": role, **sense}
    said = {ask, *example.labels.values(), *roles.values(), *(role for role, _ in example.uses)}
    for keyword in clause.operators:
        own = features.of_mention(keyword.start, keyword.end) | given_ask(ask, domain, keyword.tag)
        yield own, {"operator": NONE if accounts_for(keyword, said) else IDLE}
    for span in (span for span in clause.of_kind("threshold") if span.start in roles):
        target = bare_name(ask if roles[span.start] == NONE else roles[span.start])
        sides = [
            (abs(w.start - span.start), side)
            for side, w in clause.figures_beside(span).items()
            if target in w.meanings
        ]
        yield (
            features.of_mention(span.start, span.end),
            {"threshold": min(sides)[1] if sides else NONE},
        )
    periods = clause.of_kind("period")
    for span in clause.of_kind("thing", "ordinal", "number", "period"):
        # Of two periods the earlier is the base, wherever it stands, so they teach nothing.
        versus = "compare" in example.labels and clause.follows("cue.versus", span.start)
        if span.kind != "period" or not periods[1:] or "old" in roles.values():
            role = "base" if versus and span in periods else roles.get(span.start, NONE)
            own = features.of_mention(span.start, span.end) | given_ask(ask, domain, span.kind)
            if span.start in roles or span.kind != "thing":
                yield own, {"thing" if span.kind == "ordinal" else span.kind: role}


def _joined_rows(
    examples: Sequence[Example], scanner: Scanner, counts: Mapping[str, int], domain: Domain
) -> Iterator[Row]:
    random = Random(0)
    reading = (
        e for e in examples if e.ask not in (SAME, ANY, *(t.name for t in domain.tools if t.writes))
    )
    questions = [e.text for e in reading if is_about_data(e.ask) or e.ask == DOCUMENTS]
    for chinese, joins in _JOINS.items():
        own = [text.rstrip("?？.。") for text in questions if bool(CJK.search(text)) == chinese]
        remarks = [
            e.text for e in examples if e.ask == REMARK and bool(CJK.search(e.text)) == chinese
        ]
        pairs: list[tuple[str, str, Sequence[str], str]] = [
            (random.choice(own), random.choice(own), joins, "question") for _ in own[::_JOINED]
        ]
        for at, remark in enumerate(remarks * 3 if own else ()):
            line, pauses = random.choice(own), _PAUSES[chinese]
            pairs.append(
                (remark, line, pauses, "opening") if at % 4 else (line, remark, pauses, "closing")
            )
        for first, second, between, label in pairs:
            clause = parse(first + random.choice(between) + second, scanner)[0]
            clause = replace(clause, counts=counts)
            end = len(scanner.lexicon.tokenise(first, masks=True))
            for at in [at for at in clause.cuts if end <= at <= end + 1][:1]:
                yield Features(clause).of_cut(at), {"cut": label}


def _name_rows(items: Sequence[Item], counts: Mapping[str, int]) -> Iterator[Row]:
    """For the name linker: the places where a name belongs, and those of other odd words."""
    for at, item in enumerate(items):
        if item.span and item.span.kind == "thing" and not (item.span.keys or item.span.unit):
            yield neighbour_features(items, at, at + 1), {"name": "True"}
    rare = [
        not i.span
        and i.word.isalpha()
        and counts[i.general] <= _RARE * (1 if i.word.isascii() else 3)
        for i in items
    ]
    for is_rare, run in groupby(range(len(items)), key=rare.__getitem__):
        if is_rare and (places := list(run)):
            yield neighbour_features(items, places[0], places[-1] + 1), {"name": "False"}


def _vocabulary(items: Sequence[Item]) -> Iterator[str]:
    """The words of a line, and its pairs of Chinese characters."""
    yield from (item.general for item in items if not item.span)
    for first, second in pairwise(items):
        if not (first.word.isascii() or second.word.isascii()):
            yield first.word + second.word
