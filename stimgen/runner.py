"""One run of a command: its model, hardware, provenance and resumable batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from stimgen.defaults import DEFAULT_MODEL, default_threads
from stimgen.errors import check_range
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import load_model
from stimgen.models.protocol import Embedder, LanguageModel, Tokens
from stimgen.models.store import ModelFile, find_model
from stimgen.progress import track
from stimgen.resources import PathLike, digest
from stimgen.tables.checkpoint import checkpoint_file, checkpoint_files
from stimgen.tables.manifest import describe_files
from stimgen.tables.output import Output
from stimgen.tables.writing import SUFFIXES, check_output

if TYPE_CHECKING:
    from stimgen.models.llama import LlamaModel

Batch = TypeVar("Batch")
Item = TypeVar("Item")


class Runner:
    """Nothing is fetched or loaded until it is used, so bad input is refused first."""

    def __init__(
        self,
        model: PathLike = DEFAULT_MODEL,
        *,
        threads: int | None = None,
        gpu_layers: int | None = None,
        output: PathLike | None = None,
        suffixes: tuple[str, ...] = SUFFIXES,
    ) -> None:
        if threads is not None:
            check_range("threads", threads, 1, 512, whole=True)
        if gpu_layers is not None:
            check_range("gpu_layers", gpu_layers, -1, 10_000, whole=True)
        self.threads = threads or default_threads()
        self.gpu_layers = gpu_layers
        self.output = Output(output, suffixes=suffixes)
        self.inputs: dict[str, dict[str, str]] = {}
        self._model_name = model
        self._suffixes = suffixes
        self._uses_model = False
        self._uses_embedder = False
        self._stems: list[Callable[[LanguageModel], Tokens]] = []

    @cached_property
    def model_file(self) -> ModelFile:
        self._uses_model = True
        return find_model(self._model_name)

    @cached_property
    def model(self) -> "LlamaModel":
        return load_model(self.model_file, threads=self.threads, gpu_layers=self.gpu_layers)

    @cached_property
    def embedder(self) -> Embedder:
        self._uses_embedder = True
        return load_embedder(self.threads)

    def keep_stem(self, stem: Callable[[LanguageModel], Tokens]) -> None:
        """Keep the beginning of a prompt in the model's cache, from one request to the next."""
        self._stems.append(stem)

    def request(self) -> AbstractContextManager[None]:
        """A unit of the model's work, whose results don't depend on earlier ones."""
        return self.model.request([stem(self.model) for stem in self._stems])

    def protect(self, *files: object) -> None:
        """Refuse an output that would replace one of these files."""
        if self.output.path:
            check_output(self.output.path, files, suffixes=self._suffixes)

    def add_inputs(self, files: Mapping[str, Path | None]) -> None:
        """Protect these files, and name them in the manifest by their roles."""
        present = {role: path for role, path in files.items() if path}
        self.protect(*present.values())
        self.inputs |= describe_files(present)

    def hash_of(self, role: str) -> str:
        return self.inputs[role]["sha256"]

    def resume(self, settings: object) -> None:
        """Take up an interrupted run. `settings` is all that a batch's result depends on, besides its key."""
        self.output.resume(settings)

    def unfinished_runs(self) -> list[Path]:
        return checkpoint_files(self.output.path) if self.output.path else []

    def has_unfinished_run(self, settings: object) -> bool:
        return self.output.path is not None and checkpoint_file(self.output.path, settings).exists()

    def saved(self, key: object, work: Callable[[], Sequence[Any]]) -> list[Any]:
        """What an interrupted run saved under this key, or else the result of `work`, saved as JSON."""
        name = digest(key)
        if name not in self.output.checkpoint.parts:
            self.output.checkpoint.save(name, list(work()))
        return self.output.checkpoint.parts[name]

    def is_saved(self, key: object) -> bool:
        return digest(key) in self.output.checkpoint.parts

    def batches(
        self,
        batches: Sequence[Batch],
        work: Callable[[Batch], list[Any]],
        *,
        key: Callable[[Batch], object],
        label: str,
        unit: str = "batch",
    ) -> Iterator[tuple[Batch, list[Any]]]:
        """Each batch with its saved result, under a progress bar."""
        for batch in track(batches, label, unit):
            yield batch, self.saved(key(batch), partial(work, batch))

    def manifest(self, command: str, options: Mapping[str, object], **details: object) -> dict[str, Any]:
        return {
            "command": command,
            "options": {**options, "threads": self.threads, "gpu_layers": self.gpu_layers},
            "model": self.model_file.record() if self._uses_model else None,
            "embedder": embedder_record() if self._uses_embedder else None,
            "inputs": self.inputs,
            **details,
        }

    def deliver(
        self, table: pd.DataFrame, command: str, options: Mapping[str, object], **details: object
    ) -> pd.DataFrame:
        """Write the table and its manifest, and end the run."""
        return self.output.deliver(table, self.manifest(command, options, **details))

    def finish(self) -> None:
        """End a run that has written its output itself."""
        self.output.checkpoint.remove()


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
