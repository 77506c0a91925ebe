import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from assistant.engine.core.deadline import Deadline
from assistant.engine.knowledge.vectors import Vectors

TEXTS = ["overdue books", "fire drill", "lost keys"]


def nearest(vectors, texts, question):
    found = vectors.nearest(texts, question, 5, Deadline(60))
    return texts[max(found, key=found.get)] if found else None


@pytest.fixture
def index(tmp_path):
    return lambda embeddings, url=None, owner="a": Vectors(
        embeddings, tmp_path / "chroma", url, owner
    )


def test_only_new_text_is_embedded_and_removed_text_is_gone(index, letters):
    vectors = index(embeddings := letters())
    assert nearest(vectors, TEXTS, "lost key") == "lost keys"
    assert nearest(vectors, [*TEXTS[:2], "spare keys"], "lost key") == "spare keys"
    assert sorted(embeddings.indexed) == sorted([*TEXTS, "spare keys"])


@pytest.mark.parametrize("changed", [{"model": "other"}, {"size": 32}])
def test_another_embedder_rebuilds_the_index(index, letters, changed):
    nearest(index(letters()), TEXTS, "fire")
    assert nearest(index(other := letters(**changed)), TEXTS, "fire") == "fire drill"
    assert sorted(other.indexed) == sorted(TEXTS)


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda folder: (folder / "chroma.sqlite3").write_bytes(b"x" * 5000)]
)
def test_a_deleted_or_damaged_index_is_rebuilt(index, letters, tmp_path, damage):
    nearest(vectors := index(letters()), TEXTS, "fire")
    damage(tmp_path / "chroma")
    assert nearest(vectors, TEXTS, "fire") == "fire drill"


def test_threads_can_share_the_index(index, letters):
    vectors = index(letters())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda text: nearest(vectors, TEXTS, text), TEXTS)) == TEXTS


def test_vectors_that_another_process_adds_are_found(index, letters, tmp_path):
    nearest(vectors := index(embeddings := letters()), TEXTS, "fire")
    script = f"""
from pathlib import Path
from assistant.engine.core.deadline import Deadline
from assistant.engine.knowledge.vectors import Vectors
from tests.engine.knowledge.conftest import LetterEmbeddings
vectors = Vectors(LetterEmbeddings(), Path({str(tmp_path / "chroma")!r}), None, "a")
vectors.nearest({[*TEXTS, "quiet room"]!r}, "x", 1, Deadline(60))
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])
    assert nearest(vectors, [*TEXTS, "quiet room"], "quiet") == "quiet room"
    assert "quiet room" not in embeddings.indexed


@contextmanager
def chroma_server(folder, port):
    program = shutil.which("chroma", path=Path(sys.executable).parent) or "chroma"
    command = [program, "run", "--path", folder, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            server.kill()


def test_a_server_is_used_once_it_is_up_and_keeps_stores_apart(index, letters, tmp_path, caplog):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        mine = index(embeddings := letters(), url)
        assert [nearest(mine, TEXTS, "fire") for _ in range(2)] == [None, None]
    assert caplog.text.count("without the vector index") == 1

    with chroma_server(tmp_path / "server", port):
        assert nearest(mine, TEXTS, "fire") == "fire drill"
        assert nearest(index(letters(), url, "b"), ["fire exit"], "fire") == "fire exit"
        assert nearest(mine, TEXTS, "fire") == "fire drill"
    assert sorted(embeddings.indexed) == sorted(TEXTS)
    assert not (tmp_path / "chroma").exists()
