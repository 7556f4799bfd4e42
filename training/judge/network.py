"""A frozen Llama in eight bits, with low-rank adapters (Hu et al. 2022) and the judge's head.

Only the adapters and the head learn. The frozen weights multiply in integers, forwards and backwards,
which is two to four times as fast on a CPU. Activations are first rotated by a Hadamard matrix,
which spreads their few huge values (Ashkboos et al. 2024), so that eight bits are enough for the rest.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn import functional

RANK = 8
LARGEST_WEIGHT = 63  # Without VNNI, a CPU adds pairs of products in 16 bits.
SHRINKAGE = 0.3
ROTATION = torch.tensor(hadamard(64), dtype=torch.float32) / 8
# The head reads the logits of these tokens, since llama.cpp gives logits and no hidden states.
PROBES = list(range(300, 48_300, 125))
# Matrices that have the same input are multiplied as one.
GROUPS = {
    "attention_in": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attention_out": ["self_attn.o_proj"],
    "widen": ["mlp.gate_proj", "mlp.up_proj"],
    "narrow": ["mlp.down_proj"],
}


def rotated(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, len(ROTATION)) @ ROTATION).view(rows.shape)


class IntegerMatrix:
    def __init__(self, weight: Tensor) -> None:
        weight = rotated(weight.contiguous())
        self._scales = weight.abs().amax(dim=1).clamp_min(1e-12) / LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        integers = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(integers, [256, weight.shape[1]])

    def times(self, rows: Tensor) -> Tensor:
        rows = rotated(rows)
        scales = rows.abs().amax(dim=1, keepdim=True).clamp_min(1e-20) / 127
        integers = rows.div_(scales).add_(128.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            integers,
            1.0,
            128,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return product.mul_(scales)


class FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: IntegerMatrix, transposed: IntegerMatrix) -> Tensor:
        context.transposed = transposed
        return matrix.times(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed.times(gradient.contiguous()), None, None


class Linear(nn.Module):
    """One or more matrices over the same input. Their adapters share the half that narrows."""

    def __init__(self, weights: list[Tensor], *, adapted: bool) -> None:
        super().__init__()
        weight = torch.cat(weights)
        self.widths = [len(each) for each in weights]
        self.adapted = adapted
        self._matrix = IntegerMatrix(weight)
        if adapted:
            self._transposed = IntegerMatrix(weight.T)
            self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / (3 * weight.shape[1]) ** 0.5)
            self.up = nn.Parameter(torch.zeros(len(weight), RANK))

    def forward(self, rows: Tensor) -> Tensor:
        if not self.adapted:
            return self._matrix.times(rows)
        return FrozenProduct.apply(rows, self._matrix, self._transposed).addmm_(rows @ self.down.T, self.up.T)


class Layer(nn.Module):
    def __init__(self, weights: Any, number: int, config: dict[str, Any], *, adapted: bool) -> None:
        super().__init__()

        def weight(name: str) -> Tensor:
            return weights.get_tensor(f"model.layers.{number}.{name}.weight").float()

        self._epsilon = config["rms_norm_eps"]
        self._head_width = config["hidden_size"] // config["num_attention_heads"]
        self._norms = weight("input_layernorm"), weight("post_attention_layernorm")
        self.linears = nn.ModuleDict(
            {group: Linear(list(map(weight, names)), adapted=adapted) for group, names in GROUPS.items()}
        )

    def forward(self, states: Tensor, cosines: Tensor, sines: Tensor, visible: Tensor) -> Tensor:
        def turned(heads: Tensor) -> Tensor:
            first, second = heads.chunk(2, dim=-1)
            return heads * cosines + torch.cat([-second, first], dim=-1) * sines

        projection = self.linears["attention_in"]
        normed = functional.rms_norm(states, states.shape[1:], self._norms[0], self._epsilon)
        queries, keys, values = (
            part.view(1, len(states), -1, self._head_width).transpose(1, 2)
            for part in projection(normed).split(projection.widths, dim=1)
        )
        attended = functional.scaled_dot_product_attention(
            turned(queries), turned(keys), values, attn_mask=visible, enable_gqa=True
        )
        states = states + self.linears["attention_out"](attended.transpose(1, 2).reshape(states.shape))
        normed = functional.rms_norm(states, states.shape[1:], self._norms[1], self._epsilon)
        gates, widened = self.linears["widen"](normed).chunk(2, dim=1)
        return states + self.linears["narrow"](functional.silu(gates) * widened)


class Network(nn.Module):
    """The upper half of the layers is adapted, so that gradients pass through only those."""

    def __init__(self, folder: Path, readings: int) -> None:
        super().__init__()
        self.config = config = json.loads((folder / "config.json").read_bytes())
        count = config["num_hidden_layers"]
        with safe_open(folder / "model.safetensors", "pt") as weights:
            self._embeddings = weights.get_tensor("model.embed_tokens.weight").float()
            self._norm = weights.get_tensor("model.norm.weight").float()
            self.layers = nn.ModuleList(
                Layer(weights, number, config, adapted=number >= count // 2) for number in range(count)
            )
        # A shift of all logits changes no probability, and without their mean the rows round better.
        centred = self._embeddings - self._embeddings.mean(dim=0)
        self._output = IntegerMatrix(centred), IntegerMatrix(centred.T)
        self._probes = self._embeddings[PROBES] - self._embeddings[PROBES].mean(dim=0)
        self.register_buffer("probe_means", torch.zeros(len(PROBES)))
        self.register_buffer("whitening", torch.eye(len(PROBES)))
        self.head = nn.Linear(len(PROBES), readings)
        nn.init.zeros_(self.head.weight)

    def forward(self, tokens: Tensor, positions: Tensor, visible: Tensor) -> Tensor:
        width = self.config["hidden_size"] // self.config["num_attention_heads"]
        angles = positions[:, None] * self.config["rope_theta"] ** (-torch.arange(0, width, 2) / width)
        angles = torch.cat([angles, angles], dim=1)
        cosines, sines = angles.cos(), angles.sin()
        states = self._embeddings[tokens]
        for layer in self.layers:
            states = layer(states, cosines, sines, visible)
        return functional.rms_norm(states, states.shape[1:], self._norm, self.config["rms_norm_eps"])

    def logits(self, states: Tensor) -> Tensor:
        return FrozenProduct.apply(states, *self._output)

    def whiten(self, states: Tensor) -> None:
        """Logits rise and fall together, which would make the head's steps erratic."""
        probed = states @ self._probes.T
        self.probe_means.copy_(probed.mean(dim=0))
        variances, directions = torch.linalg.eigh(probed.T.cov())
        self.whitening.copy_(directions * (variances + SHRINKAGE * variances.mean()).rsqrt())

    def readings(self, states: Tensor) -> Tensor:
        return self.head((states @ self._probes.T - self.probe_means) @ self.whitening)
