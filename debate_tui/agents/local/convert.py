"""SmolLM2's published weights as the GGUF file that llama.cpp loads."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]


def convert(source: Path, target: Path, progress: Callable[[float], None]) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights, share in _tensors(source / "model.safetensors"):
        if (kind := name.split(".")[-2]) in heads:
            weights = _interleave_rotary_halves(weights, heads[kind])
        gguf_name = str(names.get_name(name, try_suffixes=(".weight",)))
        if weights.ndim == 2:
            q8 = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(gguf_name, gguf.quantize(weights, q8), raw_dtype=q8)
        else:
            writer.add_tensor(gguf_name, weights)
        progress(share)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((source / "tokenizer_config.json").read_bytes())["chat_template"])


def _tensors(path: Path) -> Iterator[tuple[str, Weights, float]]:
    """Each bf16 tensor of a safetensors file as f32, with the share of tensors read so far."""
    with path.open("rb") as source:
        header_size = int.from_bytes(source.read(8), "little")
        header = json.loads(source.read(header_size))
        header.pop("__metadata__", None)
        for number, (name, entry) in enumerate(header.items(), 1):
            start, end = entry["data_offsets"]
            source.seek(8 + header_size + start)
            upper_halves = np.frombuffer(source.read(end - start), dtype="<u2").astype(np.uint32)
            yield name, (upper_halves << 16).view(np.float32).reshape(entry["shape"]), number / len(header)


def _interleave_rotary_halves(weights: Weights, heads: int) -> Weights:
    """The source pairs row i of a head with row i + half; llama.cpp pairs neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
