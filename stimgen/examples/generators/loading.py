"""Loading either generator, with a record of which it is."""

from typing import Any, NamedTuple

from stimgen.examples.generators.engine import SHOTS, EngineGenerator
from stimgen.examples.generators.protocol import BartDecoding, ExampleGenerator
from stimgen.examples.training.train import trained_record
from stimgen.models.embedding import embedder_record
from stimgen.resources import PathLike, file_sha256
from stimgen.runner import Runner


class LoadedGenerator(NamedTuple):
    generator: ExampleGenerator
    record: dict[str, Any]  # All that its examples depend on. It goes into manifests and resume keys.


def load_bart(runner: Runner, checkpoint: PathLike, decoding: BartDecoding) -> LoadedGenerator:
    folder, training = trained_record(checkpoint, "generator")

    from stimgen.examples.generators.bart import BartGenerator
    from stimgen.examples.training.networks import set_up_torch

    generator = BartGenerator(folder, training["settings"]["without"], decoding, set_up_torch(runner.threads))
    record = {
        "checkpoint": training,
        "beams": decoding.beams,
        "repeat_penalty": decoding.repeat_penalty,
        "steering": decoding.steering,
    }
    return LoadedGenerator(generator, record)


def load_engine(runner: Runner, beams: int, seed: int) -> LoadedGenerator:
    generator = EngineGenerator(runner.model, runner.embedder, beams, seed)
    record = {
        "model": runner.model_file.record(),
        "embedder": embedder_record(),
        "prompt_sha256": file_sha256(SHOTS),
        "beams": beams,
        "seed": seed,
        "gpu_layers": runner.gpu_layers,
    }
    return LoadedGenerator(generator, record)
