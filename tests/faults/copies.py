"""A copy of the app in a process of its own, which a test can talk to, starve and kill."""

import io
import logging
import multiprocessing
import os
from contextlib import contextmanager
from dataclasses import dataclass

from click.testing import CliRunner
from sqlalchemy import Engine, event

import assistant
from assistant.cli import main
from assistant.engine.knowledge import embeddings
from assistant.engine.storage.database import Database
from tests.engine.knowledge.conftest import LetterEmbeddings

_PATIENCE = 180
# A fork server imports the libraries once, so that each process starts in no time.
_PROCESSES = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_PROCESSES.set_forkserver_preload(
    [__name__, "assistant.api", "assistant.cli.data", "assistant.domains.library", "chromadb"]
)


@dataclass(frozen=True)
class Said:
    status: str
    text: str
    # What the process logged meanwhile.
    log: str = ""


class Copy:
    """Each call runs the method of that name on `_App`, in the other process."""

    def __init__(self, environ):
        self._pipe, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_serve, args=(environ, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def __getattr__(self, method):
        def call(*arguments):
            self.start(method, *arguments)
            return self.result()

        return call

    def start(self, method, *arguments):
        self._pipe.send((method, arguments))

    def result(self):
        assert self._pipe.poll(_PATIENCE)
        return self._pipe.recv()

    def pause_in(self, statement, method, *arguments):
        """Start a call, and return when it is about to run SQL that holds `statement`."""
        self.stop_at(statement)
        self.start(method, *arguments)
        assert self.result() == "paused"

    def resume(self):
        self._pipe.send("resume")
        return self.result()

    def wait_for_death(self):
        self._process.join(_PATIENCE)
        assert self._process.exitcode == 1

    def kill(self):
        self._process.kill()
        self._process.join()


def _serve(environ, pipe):
    os.environ.clear()
    os.environ.update(environ)
    app = _App(pipe)
    while True:
        method, arguments = pipe.recv()
        pipe.send(getattr(app, method)(*arguments))


class _App:
    def __init__(self, pipe):
        self._pipe, self._assistant = pipe, None
        self._log = logging.StreamHandler()
        logging.getLogger().addHandler(self._log)
        # Stands in for the built-in models, which would have to be downloaded.
        size = int(os.environ.get("TEST_VECTOR_SIZE", 64))
        self._letters = LetterEmbeddings(size=size)
        embeddings.BuiltinEmbeddings = lambda cache: self._letters
        embeddings.BuiltinReranker = lambda cache: None

    def ask(self, message, thread="t"):
        self._log.setStream(log := io.StringIO())
        self._assistant = self._assistant or assistant.open()
        reply = self._assistant.ask(message, thread=thread)
        return Said(reply.status, reply.text, log.getvalue())

    def command(self, *arguments):
        """An error that would print a traceback ends the process, and so fails the test."""
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        return Said("failed" if result.exit_code else "done", result.output)

    def call(self, function, *arguments):
        return function(*arguments)

    def indexed(self):
        return len(self._letters.indexed)

    def stop_at(self, statement):
        waiting = [statement]

        @event.listens_for(Engine, "before_cursor_execute")
        def pause(_connection, _cursor, sql, *_):
            if waiting and statement in sql:
                waiting.clear()
                self._pipe.send("paused")
                self._pipe.recv()

    def fill_disk(self, full=True):
        """From now on no file can be written, as on a full disk."""
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0 if full else most, most))

    def die(self):
        os._exit(1)

    def after_next_write(self, method):
        """Call it between an action's commit and the end of its turn."""
        write = Database.write

        @contextmanager
        def write_and_then(*arguments):
            with write(*arguments) as connection:
                yield connection
            Database.write = write
            getattr(self, method)()

        Database.write = write_and_then
