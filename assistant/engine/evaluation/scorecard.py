"""Scores a golden set: completion, wrong answers, stability and tokens."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from assistant.engine.core.values import Value
from assistant.engine.evaluation.checks import Played
from assistant.engine.evaluation.scripts import Script

# Prompt blocks that only some turns need, by what the case says that it needs.
_NEEDED_FOR = {"recent": "recent", "focus": "recent", "rows": "recent", "summary": "summary"}
# These may help, but no case depends on them. Every turn needs the remaining blocks.
_OPTIONAL = ("memories", "terms", "examples")


class Share(Value):
    part: int
    whole: int

    @property
    def ratio(self) -> float | None:
        return self.part / self.whole if self.whole else None


class Miss(Value):
    case: str
    turn: int
    say: str
    verdict: str
    reasons: tuple[str, ...]
    reply: str
    # False when it came in a repeat or in another wording, and so counts only against stability.
    first_run: bool


class Scorecard(Value):
    turns: Share
    dialogues: Share
    wrong: Share
    summary_turns: Share
    stability: Share
    # Turns on which the model failed and the embedded planner was called in.
    stood_in: Share
    # Tokens in the prompt blocks that the turn needed, out of all the prompts' tokens.
    prompt_needed: Share
    tokens_a_turn: float
    model_calls_a_turn: float
    topics: dict[str, Share]
    misses: tuple[Miss, ...]

    def passes(self, least_right: float, most_wrong: float) -> bool:
        return (self.turns.ratio or 0) >= least_right and (self.wrong.ratio or 0) <= most_wrong


@dataclass(frozen=True)
class Case:
    script: Script
    first: Sequence[Played]
    # Further runs, each with the indexes of the turns that it puts to the test.
    again: Sequence[tuple[Sequence[Played], Sequence[int]]]


def run_case(
    script: Script,
    play: Callable[[Script], Iterable[Played]],
    repeats: int = 1,
    reword: bool = False,
) -> Case:
    """Play it `repeats` times as it stands, and then once for each other wording."""
    first = list(play(script))
    every_turn = range(len(script.turns))
    others: list[tuple[Script, Sequence[int]]] = [(script, every_turn)] * (repeats - 1)
    others += _reworded(script) if reword else []
    return Case(script, first, [(list(play(other)), tested) for other, tested in others])


def score(cases: Sequence[Case]) -> Scorecard:
    turns = [played for case in cases for played in case.first]
    usage = [played.exchange.reply.usage for played in turns]
    sent, needed = Counter[str](), 0
    for played in turns:
        for prompt in played.events("prompt"):
            sent.update(prompt["blocks"])
            needed += sum(n for block, n in prompt["blocks"].items() if _needs(played, block))
    return Scorecard(
        turns=_right(turns),
        dialogues=_share([not any(p.misses for p in case.first) for case in cases]),
        wrong=_share([played.verdict == "wrong" for played in turns]),
        summary_turns=_right([played for played in turns if played.line.needs == "summary"]),
        stability=_share([stable for case in cases for stable in _stable(case)]),
        stood_in=_share([bool(played.events("standby")) for played in turns]),
        prompt_needed=Share(part=needed, whole=sent.total()),
        tokens_a_turn=sum(each.input_tokens + each.output_tokens for each in usage) / len(turns),
        model_calls_a_turn=sum(each.model_calls for each in usage) / len(turns),
        topics={
            topic: _right([p for case in cases if case.script.topic == topic for p in case.first])
            for topic in sorted({case.script.topic for case in cases})
        },
        misses=tuple(miss for case in cases for miss in _misses(case)),
    )


def _reworded(script: Script) -> Iterator[tuple[Script, list[int]]]:
    """The nth script has each turn's nth paraphrase, and stops after the last of them."""
    for nth in range(max(len(line.paraphrases) for line in script.turns)):
        turns = list(script.turns)
        changed = [index for index, line in enumerate(turns) if nth < len(line.paraphrases)]
        for index in changed:
            turns[index] = turns[index].but(say=turns[index].paraphrases[nth])
        yield script.but(turns=tuple(turns[: changed[-1] + 1])), changed


def _stable(case: Case) -> Iterator[bool]:
    """For each turn that ran more than once, whether it was right every time."""
    for index, first in enumerate(case.first):
        if again := [run[index] for run, tested in case.again if index in tested]:
            yield not any(played.misses for played in (first, *again))


def _needs(played: Played, block: str) -> bool:
    if block in _NEEDED_FOR:
        return played.line.needs == _NEEDED_FOR[block]
    return bool(played.line.source) if block == "passages" else block not in _OPTIONAL


def _misses(case: Case) -> Iterator[Miss]:
    seen = set()
    for run, tested in [(case.first, range(len(case.first))), *case.again]:
        for index in tested:
            played = run[index]
            if played.misses and (index, played.line.say) not in seen:
                seen.add((index, played.line.say))
                yield Miss(
                    case=case.script.name,
                    turn=index + 1,
                    say=played.line.say,
                    verdict=played.verdict,
                    reasons=played.misses,
                    reply=played.exchange.reply.text,
                    first_run=run is case.first,
                )


def _right(turns: Sequence[Played]) -> Share:
    return _share([not played.misses for played in turns])


def _share(outcomes: Sequence[bool]) -> Share:
    return Share(part=sum(outcomes), whole=len(outcomes))
