"""The one place that picks the domain, the model and the stores."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.domains import claim_store, find_domain
from assistant.engine.core.errors import AssistantError, unknown_name
from assistant.engine.core.plan import Step
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.importing.attributes import attribute_headers
from assistant.engine.storage.home import Storage, open_storage
from assistant.settings import Settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool

    from assistant.agent.runner import Runner
    from assistant.agent.services import Services
    from assistant.engine.chat_model.client import ChatModel


@dataclass(frozen=True)
class Parts:
    """The objects that a program passes in. Each takes the place of what a setting would pick."""

    model: "BaseChatModel | ChatModel | None" = None
    embeddings: "Embeddings | None" = None
    retriever: "BaseRetriever | None" = None
    tools: "Sequence[BaseTool]" = ()


def load_domain(settings: Settings) -> Domain:
    domain = find_domain(settings.domain)
    for name in settings.day_limits.keys() - domain.day_limits.keys():
        mistake = unknown_name("day limit", name, domain.day_limits)
        raise AssistantError(f"Bad setting day_limits: {mistake}")
    if symbol := settings.currency:
        form = f"{{amount}} {symbol}" if symbol.isalpha() else f"{symbol}{{amount}}"
        domain = replace(domain, rewording={"money": {"en": form, "zh": form}})
    limits = {**domain.day_limits, **settings.day_limits}
    return replace(domain, day_limits=limits) if settings.day_limits else domain


def open_own_storage(settings: Settings, domain: Domain) -> Storage:
    """The user's own store, which is where imports and documents always go."""
    folder = settings.home / domain.name
    claim_store(domain, folder)
    storage = open_storage(folder, domain.schema, settings.database_url or domain.database_url)
    try:
        if domain.schema is None:
            _check_tables(storage, domain)
        else:
            storage.check_whole()
    except BaseException:
        storage.close()
        raise
    return storage


def open_current_storage(settings: Settings, domain: Domain) -> Storage:
    """The store that answers questions: the demo, until the user has loaded anything."""
    own = open_own_storage(settings, domain)
    if domain.demo_data is None or not own.is_empty():
        return own
    own.close()
    return open_demo_storage(settings, domain)


def open_demo_storage(settings: Settings, domain: Domain) -> Storage:
    from assistant.engine.domain.demo_store import open_demo

    return open_demo(demo_folder(settings, domain), domain, settings.current_date())


def demo_folder(settings: Settings, domain: Domain) -> Path:
    return settings.home / f"{domain.name}-demo"


def with_attributes(domain: Domain, storage: Storage) -> Domain:
    """The domain with a dimension for each attribute that has been imported, such as a brand."""
    targets = [each for each in domain.imports.targets if each.spare] if domain.imports else []
    if not targets:
        return domain
    with storage.data.read() as connection:
        headers = {
            target.table.c[name]: header
            for target in targets
            for name, header in attribute_headers(connection, target).items()
        }
    return domain.with_attributes(headers)


def open_runner(
    settings: Settings,
    parts: Parts = Parts(),
    *,
    domain: Domain | None = None,
    storage: Storage | None = None,
    before_step: Callable[[Step, ToolContext], None] | None = None,
) -> "Runner":
    """Put the assistant together. Tests and demos pass in the parts that they change."""
    # These bring in LangGraph, which `import` and `export` should not wait for.
    from assistant.agent.runner import Runner
    from assistant.agent.services import Limits, Services
    from assistant.engine.core.wording import Wording
    from assistant.engine.domain.naming import Naming
    from assistant.engine.knowledge.base import KnowledgeBase
    from assistant.engine.knowledge.embeddings import load_embeddings, load_reranker
    from assistant.engine.knowledge.retriever import KnowledgeRetriever
    from assistant.engine.memory.likeness import Likeness
    from assistant.engine.memory.long_term import Memories
    from assistant.engine.memory.tiers import MemoryLimits
    from assistant.engine.mentions.reader import Reader
    from assistant.engine.mentions.scanner import Scanner
    from assistant.engine.planning.embedded import EmbeddedPlanner
    from assistant.engine.planning.weights import load_weights
    from assistant.engine.storage.threads import Threads

    # First, so that a missing key is reported before anything is opened.
    model = open_model(settings, parts.model)
    if parts.tools and not model:
        raise AssistantError("Only a chat model can call your own tools. Pass a model too.")
    domain = domain or load_domain(settings)
    storage = storage or open_current_storage(settings, domain)
    domain = with_attributes(domain, storage)
    embeddings = parts.embeddings or load_embeddings(settings.embeddings, settings.cache)
    chroma_url = None if storage.demo else settings.chroma_url
    reranker = load_reranker(settings.embeddings, settings.cache)
    knowledge = KnowledgeBase(storage, embeddings, domain.folders, chroma_url, reranker)
    if storage.demo and domain.demo_documents and not knowledge.documents():
        knowledge.add([domain.demo_documents])
    scanner = Scanner(domain)
    weights = load_weights(domain, scanner, settings.cache)
    reader = Reader(domain, storage, scanner, weights.names, weights.counts)
    threads = Threads(storage)
    memories = Memories(
        threads.store,
        lambda language: Naming(domain, reader.catalogue, Wording(domain.templates, language)),
        Likeness(embeddings, domain.templates["memory.fillers"].values()),
        reader.scanner.lexicon.meanings("here"),
    )
    limits = Limits(
        timeout=settings.timeout,
        max_errors=settings.max_errors,
        retry_seconds=settings.retry_seconds,
        max_message_chars=settings.max_message_chars,
        memory=MemoryLimits(settings.recent_limit, settings.recent_keep, settings.summary_chars),
    )
    services = Services(
        domain=domain,
        storage=storage,
        knowledge=knowledge,
        retriever=parts.retriever
        or KnowledgeRetriever(knowledge=knowledge, timeout=limits.timeout),
        reader=reader,
        planner=EmbeddedPlanner(domain, reader, weights),
        memories=memories,
        today=settings.current_date,
        limits=limits,
        own_tools={tool.name: tool for tool in parts.tools},
        before_step=before_step,
    )
    return Runner(_with_model(services, model, settings) if model else services, threads)


def _check_tables(storage: Storage, domain: Domain) -> None:
    """No migration vouches for another system's tables. A failed read names what is missing."""
    with storage.data.read() as connection:
        for rows in domain.tables:
            connection.execute(rows.select().limit(0))


def open_model(
    settings: Settings, given: "BaseChatModel | ChatModel | None" = None
) -> "ChatModel | None":
    from assistant.engine.chat_model.client import ChatModel
    from assistant.engine.chat_model.providers import Endpoint, connect

    if isinstance(given, ChatModel):
        return given
    if given is not None:
        return ChatModel(Endpoint(given), settings.prompt_tokens)
    if not settings.model:
        return None
    endpoint = connect(
        settings.model, settings.base_url, settings.model_options, settings.timeout, os.environ
    )
    return ChatModel(endpoint, settings.prompt_tokens)


def _with_model(services: "Services", model: "ChatModel", settings: Settings) -> "Services":
    """The model takes over planning and writing, and the embedded planner stands by."""
    from assistant.engine.chat_model.planner import ModelPlanner
    from assistant.engine.chat_model.prompts import Prompts
    from assistant.engine.chat_model.writer import Writer

    domain, embedded, tools = services.domain, services.planner, [*services.own_tools.values()]
    if settings.model_sql:
        from assistant.engine.chat_model.sql import sql_tool

        select = sql_tool(domain, services.storage.data.is_server)
        domain = replace(domain, tools=(*domain.tools, select))
    planner = ModelPlanner(model, domain, services.reader, services.memories, tools)
    writer = Writer(model, Prompts(domain))
    return replace(services, domain=domain, planner=planner, standby=embedded, writer=writer)
