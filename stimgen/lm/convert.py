"""Safetensors of the Llama architecture to a Q8_0 GGUF file, one tensor at a time and without torch."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16, in which most weights are published.
import numpy as np
from safetensors import SafetensorError, safe_open

from stimgen.errors import StimgenError
from stimgen.lm.convert_vocabulary import add_vocabulary
from stimgen.progress import track
from stimgen.resources import atomic

Q8_0, F32 = gguf.GGMLQuantizationType.Q8_0, gguf.GGMLQuantizationType.F32
ROWS_AT_ONCE = 256  # Small enough for the processor's cache, which makes NumPy several times faster.


def check_architecture(config_file: Path, name: str) -> dict[str, Any]:
    """The model's configuration, if it is one that `convert` handles."""
    try:
        config: dict[str, Any] = json.loads(config_file.read_bytes())
    except ValueError:
        raise StimgenError(f"The config.json of {name} is cut off or corrupt.") from None
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    scaled = rope.get("rope_type", rope.get("type", "default")) != "default"
    if config.get("model_type") != "llama" or scaled or config.get("quantization_config"):
        raise StimgenError(
            f"{name} can't be converted: stimgen converts unquantized models of the Llama architecture "
            f"without RoPE scaling, and this one's type is '{config.get('model_type')}'. "
            "Use a GGUF version of it."
        )
    config["head_dim"] = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    return config


def convert(folder: Path, target: Path, *, quantize: bool = True) -> None:
    try:
        config = check_architecture(folder / "config.json", str(folder))
        with atomic(target) as temporary:
            writer = gguf.GGUFWriter(temporary, "llama")
            try:
                _add_shape(writer, config, quantize)
                add_vocabulary(writer, folder, config)
                _write_tensors(writer, folder, config, quantize)
            finally:
                writer.close()
    except (SafetensorError, ValueError, KeyError, FileNotFoundError) as error:
        raise StimgenError(f"The model's files are cut off or corrupt ({error}).") from None


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any], quantize: bool) -> None:
    heads, head_width = config["num_attention_heads"], config["head_dim"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_width)
    writer.add_value_length(head_width)
    writer.add_rope_dimension_count(head_width)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0 if quantize else gguf.LlamaFileType.ALL_F32)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _write_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], quantize: bool) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    plan = []
    for file in sorted(folder.glob("model*.safetensors")):
        with safe_open(file, "numpy") as weights:
            for key in weights.keys():  # noqa: SIM118  Not a dict.
                if key.endswith("inv_freq"):
                    continue
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise ValueError(f"unknown tensor {key}")
                shape = weights.get_slice(key).get_shape()
                kind = Q8_0 if quantize and len(shape) == 2 and shape[1] % 32 == 0 else F32
                stored = gguf.quant_shape_to_byte_shape(shape, kind)
                writer.add_tensor_info(name, stored, np.dtype(np.uint8), int(np.prod(stored)), kind)
                plan.append((file, key, kind))
    if not plan:
        raise ValueError("no model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for file, key, kind in track(plan, "Converting to GGUF", "tensor"):
        # Opened for each tensor: pages of a file that stays mapped would count as memory in use.
        with safe_open(file, "numpy") as weights:
            tensor = weights.get_tensor(key)
        if ".q_proj." in key or ".k_proj." in key:
            tensor = _interleave(tensor, config["head_dim"])
        blocks = (
            tensor[at : at + ROWS_AT_ONCE].astype(np.float32) for at in range(0, len(tensor), ROWS_AT_ONCE)
        )
        writer.write_tensor_data(np.concatenate([gguf.quantize(block, kind) for block in blocks]))


def _interleave(tensor: np.ndarray, head_width: int) -> np.ndarray:
    """transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return tensor.reshape(-1, 2, head_width // 2, *tensor.shape[1:]).swapaxes(1, 2).reshape(tensor.shape)
