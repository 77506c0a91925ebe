import uuid
from contextlib import ExitStack, closing

import pytest

from assistant.bootstrap import load_domain, open_current_storage, open_runner
from assistant.player import open_baseline
from assistant.settings import load_settings
from tests.engine.chat_model.server import ModelServer


class Chat:
    """A new user of the library's assistant, whose model says what the test scripts."""

    def __init__(self, runner, server):
        self.runner, self.server, self.user = runner, server, uuid.uuid4().hex
        self.thread = self.user

    def new_thread(self):
        self.thread = uuid.uuid4().hex

    def say(self, message, *answers):
        self.runner.background.wait()  # Or the last turn's summary could take this turn's answer.
        self.server.will(*answers)
        self.last = self.runner.run(message, self.thread, self.runner.new_turn(self.user))
        return self.last.reply

    def events(self, name):
        return [each for each in self.last.trace if each["event"] == name]

    @property
    def state(self):
        return self.runner.state(self.thread)


def scripted(server):
    return {"model": "openai:scripted", "base_url": server.url, "retry_seconds": 0}


@pytest.fixture(scope="session")
def _shared(tmp_path_factory, _clean_environment):
    """Opening an assistant costs more than most tests, so those that change no data share one."""
    with closing(ModelServer()) as server:
        flags = {"domain": "library", "home": tmp_path_factory.mktemp("shared"), **scripted(server)}
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("OPENAI_API_KEY", raising=False)
            runner = open_runner(load_settings(flags))
        with closing(runner):
            yield runner, server


@pytest.fixture
def server(_shared):
    runner, server = _shared
    server.reset()
    yield server
    runner.background.wait()
    assert (server.refused, server.script) == ([], [])


@pytest.fixture
def chat(_shared, server):
    return Chat(_shared[0], server)


@pytest.fixture
def open_chat(settings, server, monkeypatch):
    """An assistant of the test's own, in the test's own home."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ExitStack() as opened:

        def open_chat(before_step=None, baseline=False, **changes):
            changed = settings.model_copy(update=scripted(server) | changes)
            storage = open_current_storage(changed, load_domain(changed))
            opener = open_baseline if baseline else open_runner
            runner = opener(changed, storage=storage, before_step=before_step)
            return Chat(opened.enter_context(closing(runner)), server)

        yield open_chat
