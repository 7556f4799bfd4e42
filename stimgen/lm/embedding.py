"""Sentence embeddings from all-MiniLM-L6-v2, on ONNX Runtime."""

import logging
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from stimgen.defaults import EMBEDDER
from stimgen.errors import StimgenError
from stimgen.lm.hub import Repository, cached

log = logging.getLogger(__name__)


class OnnxEmbedder:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Idle threads of its own would spin against llama.cpp's.
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            loaded: Any = Tokenizer.from_file(str(tokenizer))
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded  # New in 1.0.
        except Exception as error:  # Neither library has a base class for its errors.
            raise StimgenError(f"The files of {EMBEDDER} are cut off or corrupt ({error}).") from None
        self._embed_one = lru_cache(maxsize=10_000)(self._compute)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        # One at a time, so that a text's vector does not depend on its batch.
        return np.array([self._embed_one(text) for text in texts])

    def _compute(self, text: str) -> np.ndarray:
        encoding = self._tokenizer.encode(text)
        ids = np.array([encoding.ids[: np.count_nonzero(encoding.attention_mask)]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def find_embedder() -> tuple[Path, dict[str, Any]]:
    return cached(EMBEDDER, _fetch)


def embedder_record() -> dict[str, Any]:
    return find_embedder()[1]


def load_embedder() -> OnnxEmbedder:
    return _load(find_embedder()[0])


@cache
def _load(folder: Path) -> OnnxEmbedder:
    return OnnxEmbedder(folder / "model.onnx", folder / "tokenizer.json")


def _fetch(folder: Path) -> dict[str, Any]:
    repository = Repository(EMBEDDER, folder)
    log.info("Downloading %s, once.", EMBEDDER)
    paths = [repository.download(file) for file in ("onnx/model.onnx", "tokenizer.json")]
    with repository.checking():
        OnnxEmbedder(*paths)
    return repository.keep(paths)
