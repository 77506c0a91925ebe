"""Runs a BERT-style model from the Hugging Face Hub on ONNX Runtime, with no PyTorch."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

Floats = NDArray[np.float32]
_MOST_THREADS = 4


class Transformer:
    """Reads one text at a time. Nothing is padded, and a caller can stop between two texts."""

    def __init__(self, folder: Path, cache: Path, most_tokens: int) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        weights = folder / "model.safetensors"
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=most_tokens)
        self._tokenizer = tokenizer.compile()
        self._weights = cast(Any, safe_open(weights, framework="numpy"))
        # RoBERTa names its weights under a prefix, and counts positions from after the padding.
        roberta = config["model_type"] == "xlm-roberta"
        prefix, first_position = ("roberta.", config["pad_token_id"] + 1) if roberta else ("", 0)
        # The vocabulary is four fifths of the file. Mapped, only the rows in use take memory.
        self._words = self._weights.get_slice(f"{prefix}embeddings.word_embeddings.weight")
        self._positions = (
            self.weight(f"{prefix}embeddings.position_embeddings.weight")[first_position:]
            + self.weight(f"{prefix}embeddings.token_type_embeddings.weight")[0]
        )
        graph = cache / "models" / f"{folder.name}.onnx"
        if not graph.exists():
            from assistant.engine.knowledge.onnx_graph import build_graph

            _write_whole(graph, build_graph(config, lambda name: self.weight(prefix + name)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(
            os.environ.get("OMP_NUM_THREADS") or min(os.cpu_count() or 1, _MOST_THREADS)
        )
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def weight(self, name: str) -> Floats:
        return np.asarray(self._weights.get_tensor(name), dtype=np.float32)

    def read(self, text: str | tuple[str, str]) -> Floats:
        """One vector for each token of a text, or of a pair of texts."""
        ids = self._tokenizer.encode(text).ids
        tokens = np.stack([self._words[each] for each in ids]) + self._positions[: len(ids)]
        states: Floats = self._session.run(None, {"tokens": tokens})[0]
        return states


def _write_whole(path: Path, content: bytes) -> None:
    """Another process sees the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)
