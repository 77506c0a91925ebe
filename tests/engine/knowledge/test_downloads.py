import hashlib
import subprocess
import sys
from random import Random

import pytest
from huggingface_hub import constants

from assistant.engine.core.deadline import Deadline
from assistant.engine.knowledge import transformer
from assistant.engine.knowledge.downloads import Download, Model
from assistant.engine.knowledge.embeddings import (
    BuiltinEmbeddings,
    ModelUnavailable,
    wait_for_models,
)
from tests.engine.knowledge.hub import serving

CONTENT = Random(0).randbytes(10_000)
MODEL = Model("maker/tiny", "c0ffee", {"weights": hashlib.sha256(CONTENT).hexdigest()}, 10_000)
PATH = "/maker/tiny/resolve/c0ffee/weights"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving(CONTENT) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        # The library reads these once, when it is imported.
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield hub


def downloaded():
    download = Download(MODEL)
    download.start()
    download.wait(30)
    return (download.folder / "weights").read_bytes()


def test_search_goes_on_while_the_hub_hangs_and_the_model_is_used_once_it_is_here(
    hub, base, open_base, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(transformer, "Transformer", lambda folder, *_: folder.name)
    embeddings = BuiltinEmbeddings(tmp_path, MODEL)
    answer = open_base(embeddings).answer("penalty for an overdue book", Deadline(600))
    assert answer.quoted[0].section == "Late books"
    assert not wait_for_models(embeddings, patience=0.1)
    assert "0% of" in caplog.text
    assert "stalled" in caplog.text
    hub.answering.set()
    assert wait_for_models(embeddings)
    assert embeddings.transformer() == "c0ffee"
    assert BuiltinEmbeddings(tmp_path, MODEL).transformer() == "c0ffee"
    assert hub.requests == [(PATH, 0)]


def test_a_command_exits_while_the_hub_hangs_and_its_download_goes_on(hub):
    script = f"from {Download.__module__} import *; Download({MODEL!r}).start()"
    subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, timeout=25)
    assert hub.requested.wait(30)
    hub.answering.set()
    (download := Download(MODEL)).wait(30)
    assert (download.folder / "weights").read_bytes() == CONTENT


def test_a_broken_download_is_reported_and_goes_on_from_where_it_stopped(hub, caplog):
    hub.breaks_at = 4000
    hub.answering.set()
    with pytest.raises(OSError, match="503"):
        downloaded()
    hub.breaks_at, caplog.records[:] = len(CONTENT), []
    assert downloaded() == CONTENT
    assert "40% of 0 MB. The last try failed" in caplog.messages[0]
    assert hub.requests == [(PATH, 0), (PATH, 4000), (PATH, 4000)]


def test_a_file_with_the_wrong_checksum_is_not_kept(hub):
    hub.content = CONTENT[::-1]
    hub.answering.set()
    with pytest.raises(OSError, match="wrong checksum"):
        downloaded()
    assert not Download(MODEL).done()


def test_nothing_is_downloaded_when_offline(hub, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable):
        BuiltinEmbeddings(tmp_path, MODEL).embed_query("book")
    assert "HF_HUB_OFFLINE is set" in caplog.text
    assert not (tmp_path / "hub").exists()
