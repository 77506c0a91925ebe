"""What a turn leaves behind: the two memory tiers, the focus, and long-term memories."""

import logging
from collections.abc import Sequence

from langgraph.store.base import BaseStore

from assistant.agent.context import spent
from assistant.agent.services import Services
from assistant.agent.state import State, overwriting, replying, without_scratch
from assistant.engine.core.plan import CONFIRM, Plan
from assistant.engine.core.reply import Reply
from assistant.engine.core.turn import Turn
from assistant.engine.memory.long_term import MOST_CHARS
from assistant.engine.memory.tiers import Done, Focus, Summary, fold, past_turns, with_turn

logger = logging.getLogger(__name__)
_MOST_FORMS = 3


def end_turn(
    state: State, answer: Reply, steps: Sequence[Done], services: Services, turn: Turn
) -> State:
    """Send the reply, add the turn to `recent_messages`, and fold old turns into the summary."""
    recent = with_turn(state["recent_messages"], state["question"], answer.text, steps)
    before = Summary.of(state["summary_messages"])
    describe = services.naming(state["language"]).summarise
    kept, summary = fold(recent, before, services.limits.memory, describe)
    folded = past_turns(recent[: len(recent) - len(kept)])
    results = [result for _, result in steps]
    return {
        **without_scratch(),
        **spent(turn),
        **replying(answer.model_copy(update={"usage": turn.usage, "seconds": turn.seconds})),
        **overwriting(recent_messages=kept, summary_messages=summary.messages()),
        "message": state["question"],
        "attachments": {
            "charts": [result.chart.stored() for result in results if result.chart],
            "passages": [each.stored() for result in results for each in result.passages],
            "forms": _printable(steps, services),
            "folded": [each.question for each in folded],
            "folded_into": before.text if folded else "",
        },
    }


def _printable(steps: Sequence[Done], services: Services) -> list[list[str]]:
    """All that a write has touched, and what an answer is about unless it is a long list."""
    return [
        [name, key]
        for step, result in steps
        for name, keys in result.keys.items()
        if name in services.domain.forms and result.status == "answered"
        if step.tool == CONFIRM or len(keys) <= _MOST_FORMS
        for key in keys
    ]


def move_focus(state: State, plan: Plan, steps: Sequence[Done], services: Services) -> State:
    focus = Focus.model_validate(state.get("focus", {})).after(plan, steps)
    goal = services.naming(state["language"]).summarise(focus.request) if focus.request else ""
    return {"focus": focus.stored(), "user_goal": goal}


def learn(plan: Plan, store: BaseStore | None, services: Services, turn: Turn) -> None:
    """Keep what the user has explained in passing. The reply must go out even if that fails."""
    try:
        for lesson in plan.learned:
            if turn.user and len(lesson.text) <= MOST_CHARS:
                memory, _ = services.memories_in(store).add(turn.user, lesson)
                turn.log("learned", memory=memory.stored())
    except Exception as error:
        logger.warning("A memory was not saved: %s", error)
