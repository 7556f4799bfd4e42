"""Embeddings of sentences, and of words in them, from all-mpnet-base-v2 on ONNX Runtime."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from stimgen.defaults import EMBEDDER, default_threads
from stimgen.errors import StimgenError
from stimgen.models.encoder_graph import WIDTH, graph_inputs, write_graph
from stimgen.models.hub import Repository, cached
from stimgen.models.protocol import WordInText

log = logging.getLogger(__name__)

BATCH_TOKENS = 160  # Attention spans the batch, so a longer one costs more for each token.
REMEMBERED = 2_000
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"


class OnnxEmbedder:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # llama.cpp needs the cores.
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(
                folder / GRAPH, options, providers=["CPUExecutionProvider"]
            )
            self._ids = load_tokenizer(folder / TOKENIZER)
        except Exception as error:  # Neither library has a base class for its errors.
            raise StimgenError(f"The files of {EMBEDDER} are cut off or corrupt ({error}).") from None
        self._known: dict[WordInText, np.ndarray] = {}

    def embed(self, words: Sequence[WordInText]) -> np.ndarray:
        if len(self._known) > REMEMBERED:
            self._known.clear()
        for batch in self._batches([word for word in dict.fromkeys(words) if word not in self._known]):
            middle, last = self._session.run(None, graph_inputs(list(batch.values())))
            start = 0
            for word, ids in batch.items():
                at = start + min(len(self._ids(word.text[: word.start])), len(ids)) - 1
                views = np.array([middle[at], last[at], last[start : start + len(ids)].mean(axis=0)])
                self._known[word] = views / np.linalg.norm(views, axis=1, keepdims=True)
                start += len(ids)
        return np.array([self._known[word] for word in words]).reshape(len(words), 3, WIDTH)

    def _batches(self, words: list[WordInText]) -> Iterator[dict[WordInText, list[int]]]:
        batch: dict[WordInText, list[int]] = {}
        for count, word in enumerate(words, 1):
            batch[word] = self._ids(word.text)
            if count == len(words) or sum(map(len, batch.values())) >= BATCH_TOKENS:
                yield batch
                batch = {}


def load_tokenizer(path: Path) -> Callable[[str], list[int]]:
    """From a text to its ids, with the start and end tokens."""
    from tokenizers import Tokenizer

    loaded: Any = Tokenizer.from_file(str(path))
    tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded  # New in 1.0.

    def ids(text: str) -> list[int]:
        encoding = tokenizer.encode(text)
        return list(encoding.ids[: np.count_nonzero(encoding.attention_mask)])

    return ids


def find_embedder() -> tuple[Path, dict[str, Any]]:
    return cached(EMBEDDER, _fetch)


def embedder_record() -> dict[str, Any]:
    return find_embedder()[1]


def load_embedder(threads: int | None = None) -> OnnxEmbedder:
    return _load(find_embedder()[0], threads or default_threads())


@lru_cache(maxsize=1)
def _load(folder: Path, threads: int) -> OnnxEmbedder:
    return OnnxEmbedder(folder, threads)


def _fetch(folder: Path) -> dict[str, Any]:
    repository = Repository(EMBEDDER, folder)
    log.info("Downloading %s, once.", EMBEDDER)
    weights, tokenizer = map(repository.download, ["model.safetensors", TOKENIZER])
    with repository.checking():
        try:
            write_graph(weights, graph := weights.with_name(GRAPH))
        except (SafetensorError, KeyError):
            raise StimgenError(f"The weights of {EMBEDDER} are corrupt.") from None
        OnnxEmbedder(weights.parent)
    return repository.keep([graph, tokenizer])
