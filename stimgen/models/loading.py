"""The model in use, kept between calls so that a notebook loads it once."""

from pathlib import Path
from typing import TYPE_CHECKING

from stimgen.errors import StimgenError
from stimgen.models.store import ModelFile

if TYPE_CHECKING:
    from stimgen.models.llama import LlamaModel

_loaded: dict[tuple[Path, str, int | None, int | None], "LlamaModel"] = {}


def load_model(file: ModelFile, *, threads: int | None = None, gpu_layers: int | None = None) -> "LlamaModel":
    try:
        from stimgen.models.llama import LlamaModel
    except (ImportError, RuntimeError) as error:
        raise StimgenError(
            f"llama-cpp-python does not load ({error}). "
            "Install it again: pip install --force-reinstall --no-cache-dir llama-cpp-python==0.3.38"
        ) from None
    key = (file.path, file.sha256, threads, gpu_layers)
    if key not in _loaded:
        _loaded.clear()  # First, so that two models are never in memory.
        _loaded[key] = LlamaModel(file.path, threads=threads, gpu_layers=gpu_layers)
    return _loaded[key]
