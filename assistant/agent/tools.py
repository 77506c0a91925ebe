"""The tools: what each step of a plan runs, and the same as LangChain tools for other agents."""

from functools import partial
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.store.base import BaseStore
from sqlalchemy import event

from assistant.agent.services import Services
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan, PassingFault, Refusal
from assistant.engine.core.plan import DOCUMENTS, LOOKUP, OWN_TOOL, QUERY, SAY, Json, Request, Step
from assistant.engine.core.reply import Language
from assistant.engine.core.result import Passage, Result
from assistant.engine.core.turn import Turn
from assistant.engine.domain.arguments import Arguments, glossary, reading_tools, step_from
from assistant.engine.domain.small_talk import run_say
from assistant.engine.domain.validation import validate, validate_step
from assistant.engine.knowledge.retriever import search
from assistant.engine.memory.tools import MEMORY_TOOLS
from assistant.engine.mentions.entities.resolving import keys_of, with_keys
from assistant.engine.queries.query import run_query


def run_tool(
    request: Step,
    language: Language,
    turn: Turn,
    services: Services,
    store: BaseStore | None = None,
    every_row: bool = False,
) -> Result:
    """Every tool runs on a read-only connection here. A writing tool only previews its change."""
    if isinstance(request, Request) and request.tool == OWN_TOOL:
        # The tag keeps the words of any model inside the tool out of the message stream.
        output = services.own_tools[request.text].invoke(request.arguments, {"tags": ["nostream"]})
        return Result(text=str(output).replace("\0", ""))

    def log_statement(_connection: Any, _cursor: Any, sql: str, values: Any, *_: Any) -> None:
        if sql != "BEGIN":
            turn.log("sql", sql=sql, values=str(values)[:300])

    with services.reading(language, turn) as context:
        event.listen(context.connection, "before_cursor_execute", log_statement)
        if services.before_step:
            services.before_step(request, context)
        if not isinstance(request, Request) or request.tool in (QUERY, LOOKUP):
            return run_query(request, context, abridge=not every_row)
        if request.tool in MEMORY_TOOLS:
            if not turn.user:
                raise Refusal(context.say("memory.no_user"))
            memories = services.memories_in(store)
            return MEMORY_TOOLS[request.tool](request, context, memories)
        run = run_say if request.tool == SAY else services.domain.tool[request.tool].run
        return run(request, context)


def narrowed(request: Step, earlier: Result, language: Language, services: Services) -> Step:
    """Fill in the entities that an earlier step found."""
    dimension, keys = next(iter(earlier.keys.items()), ("", []))
    if not keys:
        raise Refusal(services.words(language).say("plan.nothing_found"))
    step = request.but(include={**request.include, dimension: tuple(keys)}, after=None)
    if isinstance(step, Request):
        validate(step, services.domain)
        return step
    if step.rank or not step.figures:
        step = step.but(by=step.by or (dimension,))
    # The planner could not know how many would be found, so one is checked as if it were several.
    validate(step.but(include={**step.include, dimension: (*keys, "")}), services.domain)
    return step


def search_documents(
    request: Request, language: Language, turn: Turn, services: Services, doubtful: bool = False
) -> tuple[Result, list[Passage]]:
    """The quotation that answers, and all the passages that were found."""
    # A follow-up's text has the earlier question on a line above its own.
    earlier, _, question = request.text.rpartition("\n")
    found = search(services.retriever, question, turn.deadline, earlier, doubtful)
    words = services.words(language)
    if found.quoted:
        quotes = (words.say("documents.quote", **each.model_dump()) for each in found.quoted)
        return Result(text="\n".join(quotes), passages=found.quoted), found.retrieved
    # Only a domain that is meant to have documents says that they are missing.
    absent = "documents.none" if services.domain.demo_documents else "say.no_data"
    reason = absent if found.no_documents else "documents.silent"
    return Result(status="declined", text=words.say(reason)), found.retrieved


def langchain_tools(services: Services, user: str | None = None) -> list[BaseTool]:
    """The tools that only read. Each returns text for a model, with the result as its artifact."""
    meanings = "\n".join(f"{name}: {about}" for name, about in glossary(services.domain).items())

    def tool(name: str, arguments: type[Arguments]) -> BaseTool:
        def run(**given: Any) -> tuple[str, Json]:
            turn = Turn(Deadline(services.limits.timeout), user or services.default_user)
            try:
                result = turn.deadline.run(lambda: _answer(arguments, given, turn, services))
            except Refusal as refusal:
                result = Result(status="declined", text=str(refusal))
            except (InvalidPlan, PassingFault, DeadlineExceeded) as error:
                raise ToolException(str(error) or "It took too long, and was stopped.") from error
            return result.digest(), result.cut().stored()

        return StructuredTool.from_function(
            run,
            name=name,
            description=f"{arguments.__doc__}\n{meanings if name == QUERY else ''}".strip(),
            args_schema=arguments,
            response_format="content_and_artifact",
            handle_tool_error=True,
            handle_validation_error=str,
        )

    return [tool(name, arguments) for name, arguments in reading_tools(services.domain).items()]


def _answer(tool: type[Arguments], given: Json, turn: Turn, services: Services) -> Result:
    """Another agent knows no keys, so it may give each entity by its name."""
    domain, reader = services.domain, services.reader
    reader.names.refresh()
    step = with_keys(step_from(tool, given, domain), domain, partial(keys_of, reader=reader))
    if step.after is not None:
        raise InvalidPlan("there is no earlier call for `after`: give filters")
    validate_step(step, domain)
    if isinstance(step, Request) and step.tool == DOCUMENTS:
        return search_documents(step, "en", turn, services)[0]
    return run_tool(step, "en", turn, services)
