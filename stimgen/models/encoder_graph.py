"""MPNet (Song et al. 2020) as an ONNX graph, with the publisher's safetensors weights in eight bits.

Texts are laid end to end, and a mask keeps them apart, so no work goes into padding.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

LAYERS, HEADS, WIDTH = 12, 12, 768
MIDDLE_LAYER = 9  # Here a word's state is still about the word; by the last, it is mostly about the sentence.
FIRST_POSITION = 2
BLOCK = 64  # Weights that share a scale. Activations are rounded so too, each token's apart from the others'.
SCALE = (WIDTH / HEADS) ** -0.5

_HEAD = f"""
<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>
mpnet (int64[T] ids, int64[T] positions, int64[T, T] buckets, float[T, T] mask)
=> (float[T, {WIDTH}] x{MIDDLE_LAYER}, float[T, {WIDTH}] x{LAYERS})
<int64[3] split = {{0, {HEADS}, -1}}, int64[2] joined = {{0, -1}}, float scale = {{{SCALE}}}>
{{
    halves = Gather(embeddings_word_embeddings_weight, ids)
    words = Cast<to = 1>(halves)
    places = Gather(embeddings_position_embeddings_weight, positions)
    embedded = Add(words, places)
    x0 = LayerNormalization(embedded, embeddings_LayerNorm_weight, embeddings_LayerNorm_bias)
    by_pair = Gather(encoder_relative_attention_bias_weight, buckets)
    by_head = Transpose<perm = [2, 0, 1]>(by_pair)
    bias = Add(by_head, mask)
"""
_PROJECTION = """
    {part}_flat{n} = Linear(x{n}, {w}attention_attn_{part})
    {part}_split{n} = Reshape({part}_flat{n}, split)
    {part}{n} = Transpose<perm = {order}>({part}_split{n})
"""
_LAYER = """
    products{n} = MatMul(q{n}, k{n})
    scaled{n} = Mul(products{n}, scale)
    scores{n} = Add(scaled{n}, bias)
    attention{n} = Softmax(scores{n})
    heads{n} = MatMul(attention{n}, v{n})
    by_token{n} = Transpose<perm = [1, 0, 2]>(heads{n})
    flat{n} = Reshape(by_token{n}, joined)
    mixed{n} = Linear(flat{n}, {w}attention_attn_o)
    sum{n} = Add(mixed{n}, x{n})
    normed{n} = LayerNormalization(sum{n}, {w}attention_LayerNorm_weight, {w}attention_LayerNorm_bias)
    wide{n} = Linear(normed{n}, {w}intermediate_dense)
    bent{n} = Gelu(wide{n})
    narrow{n} = Linear(bent{n}, {w}output_dense)
    total{n} = Add(narrow{n}, normed{n})
    x{next} = LayerNormalization(total{n}, {w}output_LayerNorm_weight, {w}output_LayerNorm_bias)
"""


def write_graph(weights: Path, target: Path) -> None:
    import onnx.numpy_helper
    import onnx.parser
    from safetensors.numpy import load_file

    text = _HEAD
    for n in range(LAYERS):
        names = {"n": n, "next": n + 1, "w": f"encoder_layer_{n}_"}
        for part, order in (("q", [1, 0, 2]), ("k", [1, 2, 0]), ("v", [1, 0, 2])):
            text += _PROJECTION.format(part=part, order=order, **names)
        text += _LAYER.format(**names)
    tensors = {key.replace(".", "_"): tensor for key, tensor in load_file(weights).items()}
    words = "embeddings_word_embeddings_weight"
    tensors[words] = tensors[words].astype(np.float16)

    def quantized(linear: re.Match[str]) -> str:
        source, name = linear.groups()
        outputs, inputs = tensors[f"{name}_weight"].shape
        blocks = tensors[f"{name}_weight"].reshape(outputs, -1, BLOCK)
        scales = np.maximum(abs(blocks).max(axis=2, keepdims=True) / 127, 1e-12)
        tensors[f"{name}_weight"] = (np.round(blocks / scales) + 128).astype(np.uint8)
        tensors[f"{name}_scales"] = scales[:, :, 0]
        return (
            f"com.microsoft.MatMulNBits<K = {inputs}, N = {outputs}, bits = 8, block_size = {BLOCK}, "
            f'accuracy_level = 4>({source}, {name}_weight, {name}_scales, "", "", {name}_bias)'
        )

    text = re.sub(r"Linear\((\w+), (\w+)\)", quantized, text)
    model = onnx.parser.parse_model(text + "}")
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(tensor, name) for name, tensor in tensors.items() if name in text
    )
    onnx.save(model, target)


def graph_inputs(texts: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    positions = np.concatenate([np.arange(len(ids)) for ids in texts])
    owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    ahead = positions[None, :] - positions[:, None]
    # Sixteen buckets each way: eight exact distances, then logarithmic steps up to 128.
    far = 8 + np.log2(np.maximum(abs(ahead), 8) / 8) * 2
    buckets = 16 * (ahead > 0) + np.where(abs(ahead) < 8, abs(ahead), np.minimum(far, 15))
    return {
        "ids": np.concatenate(texts).astype(np.int64),
        "positions": (positions + FIRST_POSITION).astype(np.int64),
        "buckets": buckets.astype(np.int64),
        "mask": np.where(owners[None, :] == owners[:, None], 0, -1e9).astype(np.float32),
    }
