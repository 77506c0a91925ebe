"""The chat model as a writer: of answers from documents or raw output, and of summaries."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.chat_model.checking import CITATION, Checker
from assistant.engine.chat_model.client import (
    MODEL_FAULTS,
    ChatModel,
    Purpose,
    text_of,
    was_cut_off,
)
from assistant.engine.chat_model.context import Block, Keep, count_tokens
from assistant.engine.chat_model.prompts import Prompts
from assistant.engine.core.plan import DOCUMENTS, OWN_TOOL
from assistant.engine.core.reply import Language
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import CJK, Wording
from assistant.engine.memory.tiers import Done

_LANGUAGES = {"en": "English", "zh": "Chinese"}
_MOST_PASSAGES = 3
# A passage less likely than this to hold the answer is not worth its tokens.
_LEAST_CHANCE = 0.02
_MOST_CHARS = 1200
# What a planning prompt has room for.
SUMMARY_TOKENS = 65
# The whole draft, when the passages do not answer the question. prompts.toml asks for it.
_NOT_COVERED = "NOT_COVERED"


@dataclass(frozen=True)
class Writer:
    model: ChatModel
    prompts: Prompts

    def answer(
        self,
        question: str,
        words: Wording,
        steps: Sequence[Done],
        retrieved: Sequence[Passage],
        memories: Sequence[str],
        checker: Checker,
        turn: Turn,
    ) -> Result | None:
        """The reply's text, status and cited passages. None means that the templates answer."""
        results, language = [result for _, result in steps], words.language
        digests = [result.digest() for result in results if not result.passages]
        passages = _passages(results, retrieved)
        quoted = [f"{each.document}, {each.section}: {each.text}" for each in passages]
        numbered = [f"[{at}] {text}" for at, text in enumerate(quoted, start=1)]
        blocks = [
            self.prompts.rules("write"),
            Block("memories", Keep.RETRIEVED, memories, 150),
            Block("results", Keep.RESULTS, digests),
            Block("passages", Keep.RETRIEVED, numbered, 1200),
            Block("language", Keep.ALWAYS, [_LANGUAGES[language]]),
            Block("question", Keep.ALWAYS, [question]),
        ]
        if (text := self._draft("write", blocks, turn)) is None:
            return None
        worded = [r.text for step, r in steps if not r.passages and step.tool != OWN_TOOL]
        if passages and _NOT_COVERED in text:
            turn.log("draft", problem=None, covered=False)
            rest = [r.text for step, r in steps if not (r.passages or step.tool == DOCUMENTS)]
            text = "\n".join([*rest, words.say("documents.silent")])
            return Result(status="answered" if rest else "declined", text=text)
        # The prompt asks for each result's first line. Code adds the others, which are warnings.
        lines = [each.splitlines() for each in worded]
        needed = checker.figures("\n".join(line for each in lines for line in each[:1]))
        if len(text) > _MOST_CHARS or _language_of(text) != language:
            problem: str | None = "it is too long, or in another language"
        elif needed - checker.figures(CITATION.sub("", text)):
            problem = "it leaves out a figure of the results"
        else:
            problem = checker.problem(text, "\n".join([question, *digests]), quoted)
        turn.log("draft", problem=problem)
        if problem:
            return None
        cited = [passages[at - 1] for at in dict.fromkeys(map(int, CITATION.findall(text)))]
        places = {passage: f"[{at}]" for at, passage in enumerate(cited, start=1)}
        text = CITATION.sub(lambda found: places[passages[int(found[1]) - 1]], text)
        notes = (f"{places[each]} {each.document}, {each.section}" for each in cited)
        warnings = (line for each in lines for line in each[1:])
        return Result(text="\n".join([text, *warnings, *notes]), passages=cited)

    def summary(
        self, before: str, questions: Sequence[str], checker: Checker, turn: Turn
    ) -> str | None:
        """It is shown no answer, so no stale quantity can get into the summary."""
        blocks = [
            self.prompts.rules("summarise"),
            Block("summary", Keep.ALWAYS, before.splitlines()),
            Block("questions", Keep.RESULTS, questions, 600),
        ]
        if (text := self._draft("summarise", blocks, turn)) is None:
            return None
        problem = "it is too long" if count_tokens(text) > SUMMARY_TOKENS else None
        problem = problem or checker.problem(text, "\n".join([before, *questions]))
        turn.log("draft", problem=problem)
        # A sentence a line, since a prompt takes as many whole lines as fit.
        return None if problem else text.replace(". ", ".\n").replace("。", "。\n").strip()

    def _draft(self, purpose: Purpose, blocks: Sequence[Block], turn: Turn) -> str | None:
        """With no tools, so nothing in a passage can cause an action. Never retried."""
        try:
            answer = self.model.ask(purpose, blocks, turn)
        except MODEL_FAULTS as error:
            turn.log("draft", problem=str(error) or "time ran out")
            return None
        text = text_of(answer)
        if was_cut_off(answer) or not (text and "".join(text.split()).isprintable()):
            turn.log("draft", problem="it is empty or broken")
            return None
        return text


def _passages(results: Sequence[Result], retrieved: Sequence[Passage]) -> list[Passage]:
    """What the template would quote, and then the best of the other chunks."""
    chosen = [each.but(score=0) for result in results for each in result.passages]
    for passage in sorted(retrieved, key=lambda each: -each.score) if chosen else ():
        # A quotation is a part of a chunk, so the whole chunk takes its place.
        same = [each for each in chosen if each.but(text="") == passage.but(text="", score=0)]
        if part := next((each for each in same if each.text in passage.text), None):
            chosen[chosen.index(part)] = passage.but(score=0)
        elif len(chosen) < _MOST_PASSAGES and passage.score >= _LEAST_CHANCE:
            chosen.append(passage.but(score=0))
    return list(dict.fromkeys(chosen))


def _language_of(text: str) -> Language:
    """An English answer may hold a Chinese name, and a Chinese one an English name."""
    latin_words = sum(word.isascii() and word.isalpha() for word in text.split())
    return "zh" if len(CJK.findall(text)) > 2 * latin_words else "en"
