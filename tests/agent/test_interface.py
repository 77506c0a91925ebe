"""The graph as LangGraph users meet it: messages, context, streams, subgraphs and own parts."""

import asyncio
import json
import subprocess
import sys
import uuid
from contextlib import closing
from dataclasses import dataclass, replace

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.messages import HumanMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

import assistant
from assistant.agent.graph import build_graph
from assistant.agent.state import MOST_MESSAGES
from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.domains.library import DOMAIN
from tests.backends import home_url
from tests.scripted import COPIES_CALL, model

MOBY_DICK, RIVERSIDE = "How many copies of Moby Dick do we have?", "And at Riverside?"
MOVE, FINES = "Move 2 Moby Dick from Central to Riverside", "What is the fine for an overdue book?"


def thread(name=None):
    return {"configurable": {"thread_id": name or uuid.uuid4().hex}}


@pytest.fixture(params=["sync", "async"])
def invoke(request):
    def call(graph, *arguments, **options):
        if request.param == "sync":
            return graph.invoke(*arguments, **options)
        return asyncio.run(graph.ainvoke(*arguments, **options))

    return call


@pytest.fixture(params=["sync", "async"])
def stream(request):
    async def gather(chunks):
        return [chunk async for chunk in chunks]

    def call(graph, *arguments, **options):
        if request.param == "sync":
            return list(graph.stream(*arguments, **options))
        return asyncio.run(gather(graph.astream(*arguments, **options)))

    return call


@pytest.fixture
def say(invoke):
    def say(graph, text, config, context=None):
        state = invoke(graph, {"messages": [HumanMessage(text)]}, config, context=context)
        return state["messages"][-1].text

    return say


@pytest.fixture
def shop():
    with assistant.open(domain="library") as shop:
        yield shop


def test_messages_and_message_go_on_in_one_thread(library, invoke):
    config = thread()
    first = invoke(library.graph, {"message": MOBY_DICK}, config)
    second = invoke(library.graph, {"messages": [("user", RIVERSIDE)]}, config)
    assert (first["message"], first["reply"]["text"]) == (MOBY_DICK, "11 copies (Moby Dick).")
    assert (second["message"], second["reply"]["text"][:8]) == (RIVERSIDE, "3 copies")
    assert [(each.type, each.text) for each in second["messages"]] == [
        ("human", MOBY_DICK),
        ("ai", first["reply"]["text"]),
        ("human", RIVERSIDE),
        ("ai", second["reply"]["text"]),
    ]


def test_a_question_is_never_answered_twice(library, invoke):
    config = thread()
    invoke(library.graph, {"message": MOBY_DICK}, config)
    assert "empty" in invoke(library.graph, {"messages": []}, config)["reply"]["text"]


def test_the_saved_messages_stay_bounded(library):
    config = thread()
    for number in range(MOST_MESSAGES // 2 + 2):
        state = library.graph.invoke({"messages": [f"hello {number}"]}, config, durability="exit")
    assert len(state["messages"]) == MOST_MESSAGES
    assert state["messages"][-2].text == f"hello {number}"


def test_two_users_are_kept_apart(shop, say):
    here = "How many copies of Moby Dick are at my branch?"
    say(shop.graph, "My branch is Riverside", thread(), {"user": "ann"})
    say(shop.graph, "My branch is Central", thread(), {"user": "bo"})
    answers = [say(shop.graph, here, thread(), {"user": user}) for user in ("ann", "bo", "cy")]
    assert [each.split()[0] for each in answers[:2]] == ["3", "6"]
    assert "Riverside" not in answers[2] and "Central" not in answers[2]
    assert shop.ask(here, user="ann").text.startswith("3 ")


def test_with_no_user_the_graph_has_the_default_one(shop, say):
    say(shop.graph, "My branch is Riverside", thread())
    assert "Riverside" in shop.ask("What do you remember about me?").text


@pytest.mark.parametrize(
    ("context", "moved"),
    [(None, 0), ({}, 0), ({"user": "ann", "may_confirm": False}, 0), ({"user": "ann"}, 2)],
)
def test_on_a_server_only_a_named_user_confirms(library, say, context, moved):
    graph = build_graph(replace(library.services, default_user=""), InMemorySaver())
    config = thread()
    assert "or cancel?" in say(graph, MOVE, config, context)
    say(graph, "yes", config, context)
    answer = say(graph, "How many copies of Moby Dick are at Riverside?", config)
    assert int(answer.split()[0]) == 3 + moved


def test_memories_are_in_the_store_given_to_compile_and_nobody_has_none(library, say):
    store = InMemoryStore()
    graph = build_graph(replace(library.services, default_user=""), InMemorySaver(), store)
    assert "keep no memories" in say(graph, "My branch is Central", thread())
    assert store.search(("memories",)) == []
    say(graph, "My branch is Central", thread(), {"user": "dee"})
    assert [item.value["key"] for item in store.search(("memories",))] == ["CEN"]
    assert library.memories.list("dee") == []


def test_a_bad_user_is_named(library):
    with pytest.raises(assistant.AssistantError, match="The user must be"):
        library.graph.invoke({"message": MOBY_DICK}, thread(), context={"user": 5})


def test_the_message_stream_has_only_the_replies(library, stream):
    config, seen = thread(), []
    for _ in range(6):  # Long enough for a summary.
        seen += stream(library.graph, {"message": MOBY_DICK}, config, stream_mode="messages")
    assert [message.text for message, _ in seen] == ["11 copies (Moby Dick)."] * 6


def test_the_message_stream_never_has_a_draft_that_failed_its_check(stream):
    search = {"name": "documents", "args": {"text": FINES}}
    with assistant.open(domain="library", model=model(search, "It is 9999 a day. [1]")) as shop:
        [(message, _)] = stream(shop.graph, {"messages": [FINES]}, thread(), stream_mode="messages")
    assert "9999" not in message.text and "Overdue fines" in message.text


def test_the_custom_stream_has_the_route(library, stream):
    chunks = stream(library.graph, {"message": MOBY_DICK}, thread(), stream_mode="custom")
    route = ["receive", "search_or_query", "query_sql", "search_or_query", "reply"]
    assert chunks == [{"node": name} for name in route]


def test_usage_is_counted_for_each_turn_of_a_direct_call(invoke):
    wrong = {"name": "query", "args": {"measures": ["copeis"]}}
    with assistant.open(domain="library", model=model(wrong, COPIES_CALL, COPIES_CALL)) as shop:
        config = thread()
        replies = [invoke(shop.graph, {"message": MOBY_DICK}, config)["reply"] for _ in range(2)]
    assert [reply["text"] for reply in replies] == ["11 copies (Moby Dick)."] * 2
    assert [list(reply["usage"].values()) for reply in replies] == [[2, 200, 14], [1, 100, 7]]


@dataclass
class TheirContext:
    user: str
    tenant: str = "north"


@pytest.mark.parametrize("schema", [None, TheirContext])
def test_as_a_subgraph_it_remembers_under_the_parents_thread(shop, invoke, say, schema):
    parent = StateGraph(MessagesState, context_schema=schema)
    parent.add_node("stock", shop.as_subgraph()).add_edge(START, "stock")
    graph, config, ann = parent.compile(InMemorySaver()), thread(), {"user": "ann"}
    assert say(graph, MOBY_DICK, config, ann).startswith("11 ")
    assert say(graph, RIVERSIDE, config, ann).startswith("3 ")
    assert not say(graph, RIVERSIDE, thread(), ann).startswith("3 ")
    assert len(graph.get_state(config).values["messages"]) == 4
    say(graph, "My branch is Central", config, ann)
    assert [memory.key for memory in shop._host.runner().memories.list("ann")] == ["CEN"]


def test_a_subgraph_answers_the_newest_of_a_long_parent_thread(shop):
    parent = StateGraph(MessagesState).add_node("stock", shop.as_subgraph())
    graph, config = parent.add_edge(START, "stock").compile(InMemorySaver()), thread()
    graph.invoke({"messages": ["hello"] * MOST_MESSAGES + [MOBY_DICK]}, config)
    messages = graph.invoke({"messages": [RIVERSIDE]}, config)["messages"]
    assert [each.text[:2] for each in messages[MOST_MESSAGES:]] == ["Ho", "11", "An", "3 "]


@pytest.mark.parametrize("before", ["query_sql", "reply"])
def test_a_turn_is_resumed_in_another_process_however_late(settings, before):
    settings = settings.model_copy(update={"database_url": home_url(settings.home)})
    with closing(open_own_storage(settings, load_domain(settings))) as storage:
        with storage.data.write() as connection:
            DOMAIN.demo_data(connection, settings.today)
        with closing(open_runner(settings, storage=storage)) as first:
            question = {"message": "Copies of Moby Dick by branch"}
            paused = first.graph.invoke(question, thread("t"), interrupt_before=[before])
            assert paused["reply"] is None
    resume = """
import json, sys, time
from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.settings import load_settings
settings, now = load_settings({"domain": "library", "database_url": sys.argv[1] or None}), time.time
time.time = lambda: now() + 86400
runner = open_runner(settings, storage=open_own_storage(settings, load_domain(settings)))
print(json.dumps(runner.graph.invoke(None, {"configurable": {"thread_id": "t"}})["reply"]))
"""
    printed = subprocess.check_output([sys.executable, "-c", resume, settings.database_url or ""])
    reply = json.loads(printed)
    assert reply["text"].startswith("11 copies")
    assert dict(reply["tables"][0]["rows"])["Central"] == 6


def test_the_tools_only_read_and_take_names(shop, invoke):
    tools = {each.name: each for each in shop.tools()}
    assert {"query", "documents"} <= set(tools) and "move_copies" not in tools
    at = ["book=moby dick", "branch=Riverside"]
    assert invoke(tools["query"], {"figures": ["copies"], "filters": at}).startswith("3 copies")
    unknown = {"figures": ["copies"], "filters": ["book=Moby Dick II"]}
    assert "not the name of one book" in invoke(tools["query"], unknown)
    call = {"type": "tool_call", "id": "1", "name": "documents", "args": {"text": FINES}}
    assert invoke(tools["documents"], call).artifact["passages"][0]["section"] == "Overdue fines"


def test_a_model_calls_the_programs_own_tool(invoke):
    @tool
    def opening_hours(day: str) -> str:
        """When the library is open on a day of the week."""
        return f"{day}: 10 to 16"

    hours = {"name": "opening_hours", "args": {"day": "Sunday"}}
    chat = model({**hours, "args": {}}, hours, "On Sunday it is open from 10 to 16.")
    with assistant.open(domain="library", model=chat, tools=[opening_hours]) as shop:
        state = invoke(shop.graph, {"message": "when do we open on sunday?"}, thread())
    assert state["reply"]["text"] == "On Sunday it is open from 10 to 16."
    assert "opening_hours" in chat.offered
    with pytest.raises(assistant.AssistantError, match="Pass a model"):
        assistant.open(domain="library", tools=[opening_hours])
    opening_hours.name = "query"
    with pytest.raises(assistant.AssistantError, match="'query' is taken"):
        assistant.open(domain="library", model=chat, tools=[opening_hours])


def test_the_programs_own_retriever_is_quoted(invoke):
    class Wiki(BaseRetriever):
        def _get_relevant_documents(self, query):
            page = Document("We charge no fines.", metadata={"source": "wiki", "title": "Fines"})
            return [page] if "fine" in query else []

    with assistant.open(domain="library", retriever=Wiki()) as shop:
        reply = invoke(shop.graph, {"message": FINES}, thread())["reply"]
        assert shop.ask("What is the policy on renewing a loan?").status == "declined"
    assert reply["text"].startswith("“We charge no fines.”")
    assert reply["sources"] == [{"document": "wiki", "section": "Fines"}]


def test_the_programs_own_embeddings_and_domain_are_used(caplog):
    embedded = []

    class Noting(DeterministicFakeEmbedding):
        def embed_query(self, text):
            embedded.append(text)
            return super().embed_query(text)

    with assistant.open(domain=DOMAIN, embeddings=Noting(size=8)) as shop:
        assert shop.ask(MOBY_DICK).text.startswith("11 ")
        shop.ask(FINES)
    assert FINES.lower() in embedded and not caplog.records


@pytest.mark.parametrize("part", ["model", "embeddings", "domain", "retriever", "tools"])
def test_a_part_of_the_wrong_type_is_named(part):
    with pytest.raises(assistant.AssistantError, match=part):
        assistant.open(**{"domain": "library", part: object()})
