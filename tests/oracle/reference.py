"""A GGUF file's weights, decoded by gguf-py and run in float32 by transformers."""

import re
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

NAMES = {
    "token_embd": "model.embed_tokens",
    "output_norm": "model.norm",
    "output": "lm_head",
    "attn_norm": "input_layernorm",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "attn_q_norm": "self_attn.q_norm",
    "attn_k_norm": "self_attn.k_norm",
    "ffn_norm": "post_attention_layernorm",
    "ffn_gate": "mlp.gate_proj",
    "ffn_up": "mlp.up_proj",
    "ffn_down": "mlp.down_proj",
}


def make_config(reader: gguf.GGUFReader, weights: dict[str, torch.Tensor]) -> Any:
    family = reader.fields["general.architecture"].contents()

    def key(name: str, default: Any = None) -> Any:
        field = reader.fields.get(f"{family}.{name}")
        return field.contents() if field else default

    rope = {"rope_type": key("rope.scaling.type", "default"), "rope_theta": key("rope.freq_base", 1e4)}
    if rope["rope_type"] != "default":
        rope["factor"] = key("rope.scaling.factor")
    if rope["rope_type"] == "yarn":
        rope["original_max_position_embeddings"] = key("rope.scaling.original_context_length")
    width, heads = key("embedding_length"), key("attention.head_count")
    return transformers.AutoConfig.for_model(
        family,
        vocab_size=len(weights["token_embd.weight"]),
        hidden_size=width,
        intermediate_size=key("feed_forward_length"),
        num_hidden_layers=key("block_count"),
        num_attention_heads=heads,
        num_key_value_heads=key("attention.head_count_kv", heads),
        head_dim=key("attention.key_length", width // heads),
        max_position_embeddings=key("context_length"),
        rms_norm_eps=key("attention.layer_norm_rms_epsilon"),
        rope_parameters=rope,
        attention_bias="blk.0.attn_output.bias" in weights,
        mlp_bias="blk.0.ffn_up.bias" in weights,
        tie_word_embeddings=False,
    )


def reference_logits(path: Path, tokens: list[int]) -> NDArray[np.float32]:
    reader = gguf.GGUFReader(path)
    weights = {t.name: torch.tensor(gguf.dequantize(t.data, t.tensor_type)) for t in reader.tensors}
    weights.setdefault("output.weight", weights["token_embd.weight"])
    divisors = weights.pop("rope_freqs.weight", 1)
    config = make_config(reader, weights)

    state = {}
    for name, weight in weights.items():
        stem, kind = name.split(".")[-2:]
        if config.model_type == "llama" and stem in ("attn_q", "attn_k"):
            # The file pairs neighbouring rows for RoPE; transformers pairs a head's two halves.
            pairs = weight.reshape(-1, config.head_dim // 2, 2, *weight.shape[1:])
            weight = pairs.transpose(1, 2).reshape(weight.shape)
        layer = re.match(r"blk\.(\d+)\.", name)
        prefix = f"model.layers.{layer[1]}." if layer else ""
        state[f"{prefix}{NAMES[stem]}.{kind}"] = weight

    model = transformers.AutoModelForCausalLM.from_config(config).float().eval()
    model.load_state_dict(state)
    model.model.rotary_emb.inv_freq /= divisors
    with torch.no_grad():
        logits: NDArray[np.float32] = model(torch.tensor([tokens])).logits[0].numpy()
    return logits
