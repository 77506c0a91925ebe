"""A conversation with the library's assistant, and a planner that plans what a test tells it to."""

from dataclasses import replace

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from sqlalchemy import text

from assistant.agent.runner import Runner
from assistant.engine.core.plan import Plan, Request

COPIES = Request(tool="query", measures=("copies",), include={"book": ("B01",)})
HOLDS = Request(tool="query", measures=("holds",), include={"book": ("B03",)})
FALLBACK = "I can't complete that right now. Please try again later."


class Planner:
    """Gives each outcome in turn, and then the last one for ever. An exception is raised."""

    def __init__(self, *outcomes):
        self.outcomes, self.seen = outcomes, []

    def plan(self, conversation, turn):
        self.seen.append(conversation)
        outcome = self.outcomes[min(len(self.seen), len(self.outcomes)) - 1]
        if isinstance(outcome, Exception):
            raise outcome
        return Plan(steps=outcome if isinstance(outcome, tuple) else (outcome,))


class Chat:
    """One thread. Keywords replace the runner's services or its limits."""

    def __init__(self, runner, thread="t", planner=None, before_step=None, **limits):
        services = replace(
            runner.services,
            planner=planner or runner.services.planner,
            before_step=before_step,
            limits=replace(runner.services.limits, **{"retry_seconds": 0} | limits),
        )
        self.runner, self.thread = Runner(services, runner.threads), thread

    def say(self, message="Go on", **turn):
        self.last = self.runner.run(message, self.thread, replace(self.runner.new_turn(), **turn))
        return self.last.reply

    @property
    def state(self):
        return self.runner.state(self.thread)

    @property
    def route(self):
        return [each["name"] for each in self.last.trace if each["event"] == "node"]

    def copies(self, book, branch=None):
        """Read with SQL of the test's own."""
        sql = "SELECT sum(copies) FROM copies WHERE book = :book AND branch LIKE :branch"
        with self.runner.services.storage.data.read() as connection:
            return connection.scalar(text(sql), {"book": book, "branch": branch or "%"})


def figure(reply):
    assert reply.status == "answered", reply.text
    return int(reply.text.split()[0])


COPIES_CALL = {"name": "query", "args": {"figures": ["copies"], "filters": ["book=B01"]}}


class Model(GenericFakeChatModel):
    """Says what it is given, in turn, and keeps the names of the tools that it was offered."""

    offered: list = []  # noqa: RUF012

    def bind_tools(self, tools, **_):
        self.offered = [convert_to_openai_tool(each)["function"]["name"] for each in tools]
        return self


def model(*answers):
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    messages = (
        AIMessage(each, usage_metadata=usage)
        if isinstance(each, str)
        else AIMessage("", tool_calls=[{**each, "id": "call"}], usage_metadata=usage)
        for each in answers
    )
    return Model(messages=messages)
