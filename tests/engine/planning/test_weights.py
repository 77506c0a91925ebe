"""The shipped weights, and the cache of those that are trained on first use."""

from dataclasses import asdict

import numpy as np
import pytest

from assistant.bootstrap import load_domain
from assistant.domains import shipped_domains
from assistant.engine.core.shipped import shipped
from assistant.engine.planning import training, weights
from assistant.settings import load_settings

SHIPPED = sorted(shipped("data").glob(f"*/{weights.FILE}"))


@pytest.mark.parametrize("name", shipped_domains())
def test_the_shipped_weights_match_their_sources(name):
    domain = load_domain(load_settings({"domain": name}))
    assert weights.read(domain.data / weights.FILE, weights.sources_digest(domain)) is not None


def test_the_shipped_weights_are_small_and_hold_no_pickle():
    assert [path.parent.name for path in SHIPPED] == shipped_domains()
    assert sum(path.stat().st_size for path in SHIPPED) < 5_000_000
    for path in SHIPPED:
        with np.load(path, allow_pickle=False) as file:
            assert {file[name].dtype.kind for name in file.files} <= set("iuf")


def test_changed_examples_are_trained_once_and_again_if_the_cache_is_damaged(
    library, tmp_path, monkeypatch
):
    domain, scanner = library.services.domain, library.services.reader.scanner
    known, trained = weights.load_weights(domain, scanner, tmp_path), []
    monkeypatch.setattr(training, "train", lambda *_: trained.append(1) or known)
    (tmp_path / "more.en.txt").write_text("# One more file of examples\n")
    files = [*weights.example_files(domain), tmp_path / "more.en.txt"]
    monkeypatch.setattr(weights, "example_files", lambda _: files)

    weights.load_weights(domain, scanner, tmp_path)
    np.testing.assert_equal(asdict(weights.load_weights(domain, scanner, tmp_path)), asdict(known))
    assert len(trained) == 1

    (cached,) = tmp_path.glob("planners/*")
    whole = cached.stat().st_size
    cached.write_bytes(cached.read_bytes()[:500])
    weights.load_weights(domain, scanner, tmp_path)
    assert (len(trained), cached.stat().st_size) == (2, whole)
