"""Opens the assistant on a question set's store, and holds the set's conversations."""

import tempfile
from pathlib import Path

from assistant.agent.runner import Runner
from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.engine.importing.importer import import_files
from assistant.settings import load_settings
from tests.sets.judge import SETS, read_questions, write_tables


def opened(name: str, home: Path) -> Runner:
    """The assistant with the set's tables and documents, on the set's date. Close it after use."""
    today = read_questions(name)["today"]
    settings = load_settings({"home": home, "domain": "retail", "today": today})
    # A database or a Chroma server in the developer's settings must not receive a set's store.
    settings = settings.model_copy(update={"database_url": None, "chroma_url": None})
    domain = load_domain(settings)
    storage = open_own_storage(settings, domain)
    with tempfile.TemporaryDirectory() as tables:
        write_tables(name, Path(tables))
        import_files(storage, domain.imports, [Path(tables)], today=settings.current_date())
    runner = open_runner(settings, storage=storage)
    for outcome in runner.services.knowledge.add([SETS / name / "documents"]):
        assert outcome.sections, f"{outcome.name} was not added: {outcome.reason}"
    runner.services.knowledge.prepare()
    return runner


def play(runner, chats):
    """Yields each chat, turn and reply. Every chat has a thread and a user of its own."""
    for chat in chats:
        for turn in chat.turns:
            yield chat, turn, runner.run(turn.say, chat.id, runner.new_turn(chat.id)).reply
