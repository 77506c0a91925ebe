"""Ends a turn that could not be completed. The thread goes on, and the next turn starts clean."""

from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.memory import end_turn
from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.agent.writes import after_reply
from assistant.engine.core.reply import Reply


def fallback(state: State, runtime: Runtime[Context], *, services: Services) -> State:
    turn, words = begin("fallback", state, runtime, services), services.words(state["language"])
    turn.log("fallback", reason=state["failure"], error_count=state["error_count"])
    text = words.say("fallback")
    # A fault in the settings will not pass by waiting, so it is named.
    if (fault := state["model_fault"]) and fault["cause"] not in ("down", "confused"):
        text += "\n" + words.say(f"model.{fault['cause']}", **fault)
    if state.get("pending_action") and (made := state.get("settled")):
        text += "\n" + made
    answer = Reply(status="fallback", text=text, language=state["language"])
    return {**end_turn(state, answer, [], services, turn), **after_reply(state, [], None)}
