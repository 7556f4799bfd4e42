"""Loading either generator, with a record of which it is."""

from typing import Any

from stimgen.defaults import default_threads
from stimgen.examples.generators.engine import SHOTS, EngineWriter
from stimgen.examples.generators.protocol import Decoding, Writer
from stimgen.examples.training.train import trained_record
from stimgen.models.embedding import embedder_record, load_embedder
from stimgen.models.loading import load_model
from stimgen.models.store import find_model
from stimgen.resources import PathLike, file_sha256


def bart_writer(
    checkpoint: PathLike, decoding: Decoding, threads: int | None
) -> tuple[Writer, dict[str, Any]]:
    folder, record = trained_record(checkpoint, "generator")

    from stimgen.examples.generators.bart import BartWriter
    from stimgen.examples.training.loop import set_up_torch

    device = set_up_torch(threads or default_threads())
    writer = BartWriter(folder, record["settings"]["without"], decoding, device)
    return writer, {"checkpoint": record, **decoding._asdict()}


def engine_writer(
    model: PathLike, beams: int, seed: int, threads: int | None, gpu_layers: int | None
) -> tuple[Writer, dict[str, Any]]:
    file = find_model(model)
    loaded = load_model(file, threads=threads, gpu_layers=gpu_layers)
    writer = EngineWriter(loaded, load_embedder(threads), beams, seed)
    record = {"model": file.record(), "embedder": embedder_record(), "prompt_sha256": file_sha256(SHOTS)}
    return writer, record | {"beams": beams, "seed": seed, "gpu_layers": gpu_layers}
