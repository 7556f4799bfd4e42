"""A trained network's adapters as a GGUF file that llama.cpp loads, and its head as a JSON file."""

from pathlib import Path

import gguf
import numpy as np

from network import GROUPS, PROBES, RANK, Network
from stimgen.judge.adapter import Reading
from stimgen.models.architectures import Llama
from stimgen.resources import atomic, write_json


def write_adapter(network: Network, repository: str, path: Path) -> None:
    architecture = Llama(network.config)
    with atomic(path) as temporary:
        writer = gguf.GGUFWriter(temporary, "llama")
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, RANK)
        for number, layer in enumerate(network.layers):
            for group, linear in layer.linears.items():
                if not linear.adapted:
                    continue
                for part, up in zip(GROUPS[group], linear.up.detach().split(linear.widths), strict=True):
                    key = f"model.layers.{number}.{part}.weight"
                    name = architecture.names.get_name(key, try_suffixes=(".weight",))
                    writer.add_tensor(f"{name}.lora_a", linear.down.detach().numpy().astype(np.float16))
                    writer.add_tensor(
                        f"{name}.lora_b", architecture.arranged(key, up.numpy()).astype(np.float16)
                    )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

    weights = (network.head.weight @ network.whitening.T).detach()
    intercepts = network.head.bias.detach() - weights @ network.probe_means
    weights -= weights.mean(dim=1, keepdim=True)  # Then log-probabilities serve as well as logits.
    head = {
        name: {"intercept": round(float(intercept), 5), "weights": np.round(row.double().numpy(), 6).tolist()}
        for name, intercept, row in zip(Reading._fields, intercepts, weights, strict=True)
    }
    write_json(
        path.with_suffix(".json"), {"repository": repository, "probes": PROBES, "head": head}, indent=None
    )
