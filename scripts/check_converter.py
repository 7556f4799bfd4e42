"""Compare a converted model's tokens and log-probabilities with those of transformers.

Usage: python scripts/check_converter.py [REPOSITORY]    (needs torch and transformers)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from stimgen.defaults import PRESETS
from stimgen.judge.surprisal import token_logprobs
from stimgen.models.convert import convert
from stimgen.models.llama import LlamaModel

TEXTS = [
    "The batter hit the ball. The chef chopped the onions, and the waiter dropped the tray.",
    'In 2019, a naïve linguist asked: "Don\'t verbs have 3 or 45 senses?"\n\nNobody   knew.',
]


def main(repository: str) -> None:
    folder = Path(snapshot_download(repository, allow_patterns=["*.json", "model*.safetensors"]))
    tokenizer = AutoTokenizer.from_pretrained(folder)
    reference = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    paths = [tuple(tokenizer(text).input_ids) for text in TEXTS]
    with torch.no_grad():
        rows = [reference(torch.tensor([path])).logits[0].log_softmax(-1).numpy() for path in paths]
    expected = np.concatenate(
        [row[np.arange(len(path) - 1), path[1:]] for row, path in zip(rows, paths, strict=True)]
    )

    for quantize in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            convert(folder, Path(scratch, "model.gguf"), quantize=quantize)
            model = LlamaModel(Path(scratch, "model.gguf"))
            same_tokens = [model.prompt_tokens(text) for text in TEXTS] == paths
            with model.request():
                found = np.concatenate(token_logprobs(model, [(path[:1], path[1:]) for path in paths]))
            del model
        errors = np.abs(found - expected)
        print(
            f"{'Q8_0' if quantize else 'F32'}: same tokens: {same_tokens}; over {len(errors)} tokens, "
            f"mean error {errors.mean():.4f} nats, largest {errors.max():.4f}"
        )


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else PRESETS["smollm2-135m"])
