import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError
from assistant.engine.knowledge.embeddings import load_embeddings, load_reranker, wait_for_models
from assistant.settings import Settings

# Made from the same weights, at full precision, by embed-anything 0.7.1, which runs on Candle.
REFERENCE = Path(__file__).with_name("reference_vectors.json")

needs_models = pytest.mark.skipif(
    not os.environ.get("TEST_MODELS"), reason="downloads 1 GB of models: set TEST_MODELS=1"
)


@needs_models
def test_the_builtin_embedder_matches_an_independent_implementation():
    reference = json.loads(REFERENCE.read_text(encoding="utf-8"))
    embeddings = load_embeddings("builtin", Settings().cache)
    assert wait_for_models(embeddings)
    vectors = embeddings.embed_documents(list(reference))
    cosines = [np.dot(*pair) for pair in zip(vectors, reference.values(), strict=True)]
    assert cosines == pytest.approx([1, 1, 1], abs=0.01)


@needs_models
def test_the_builtin_reranker_tells_an_answer_from_a_passage_on_the_same_subject():
    reranker = load_reranker("builtin", Settings().cache)
    assert wait_for_models(reranker)
    question = "when does the library open"
    beside_the_point = reranker(question, "The library has 9,000 books. " * 99)
    assert reranker(question, "图书馆每天早上九点开门。") > 0 > beside_the_point


@needs_models
def test_the_builtin_reranker_reads_a_full_chinese_chunk_to_its_end():
    reranker = load_reranker("builtin", Settings().cache)
    assert wait_for_models(reranker)
    filler, question = "阅览室北窗旁摆着橡木长桌，桌上有绿罩台灯。" * 22, "图书馆几点开门"
    assert reranker(question, f"{filler}图书馆每天早上九点开门。") > reranker(question, filler) + 2


def test_a_model_that_cannot_be_loaded_is_reported_once_and_words_still_work(
    open_base, folder, tmp_path, caplog
):
    base = open_base(load_embeddings("nobody:nothing", tmp_path))
    base.add([folder])
    base.prepare()
    assert base.answer("overdue book", Deadline(30)).retrieved[0].section == "Late books"
    assert caplog.text.count("Going on without") == 1


def test_none_loads_no_model_and_a_bad_name_is_refused(tmp_path):
    assert (load_embeddings("none", tmp_path), load_reranker("none", tmp_path)) == (None, None)
    with pytest.raises(AssistantError, match="builtin, none or provider:model"):
        load_embeddings("minilm", tmp_path)


def test_importing_the_knowledge_base_loads_no_heavy_library():
    script = "import sys, assistant.engine.knowledge.base; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"chromadb", "onnxruntime", "rjieba", "langchain_community"}.isdisjoint(loaded)
