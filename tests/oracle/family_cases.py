"""One tiny transformers configuration for each model family, with its distinctive features all on."""

from dataclasses import dataclass, field
from typing import Any

Settings = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    model: str  # a class of transformers
    settings: Settings
    # Factors on the tensors whose names contain a key, so that caps and clamps bite.
    gains: dict[str, float] = field(default_factory=dict)
    # The outer configuration of a model that also sees images; `settings` is then its text side.
    outer: Settings | None = None
    converter_flags: tuple[str, ...] = ()
    adapter_scale: float | None = None


def rope(theta: float, kind: str = "default", **more: Any) -> Settings:
    return {"rope_type": kind, "rope_theta": theta, **more}


def layers(pattern: str) -> Settings:
    kinds = {"F": "full_attention", "S": "sliding_attention", "L": "linear_attention", "C": "conv"}
    return {"num_hidden_layers": len(pattern), "layer_types": [kinds[letter] for letter in pattern]}


def phi3(original_context: int) -> Settings:
    factors = {"short_factor": [1, 1.25, 1.5, 2, 2.5, 3], "long_factor": [1.5, 2, 3, 5, 8, 12]}
    return {
        "original_max_position_embeddings": original_context,
        "max_position_embeddings": 4096,
        "rope_parameters": rope(500, "longrope", partial_rotary_factor=0.75, **factors),
    }


# A low RoPE base turns every pair within the few positions that are checked.
COMMON: Settings = {
    "vocab_size": 384,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "rope_parameters": rope(500),
    "pad_token_id": None,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
DELTA_NET: Settings = {
    "head_dim": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "linear_key_head_dim": 16,
    "linear_value_head_dim": 16,
    "rope_parameters": rope(500, partial_rotary_factor=0.5, mrope_section=[3, 3, 2], mrope_interleaved=True),
}
# Gated attention is quiet beside the recurrent layers unless it is turned up.
DELTA_NET_GAINS: dict[str, float] = {"self_attn.o_proj": 4, "self_attn.q_norm": 2, "self_attn.k_norm": 2}
EXPERTS: Settings = {"num_experts": 6, "num_experts_per_tok": 3, "moe_intermediate_size": 32}
GEMMA4: Settings = {
    "head_dim": 16,
    "global_head_dim": 32,
    "sliding_window": 24,
    "final_logit_softcapping": 3.0,
    "rope_parameters": {
        "sliding_attention": rope(200),
        "full_attention": rope(2000, "proportional", partial_rotary_factor=0.25),
    },
}
# Gemma 4 does not divide its scores by the head size's root: its key gains are small instead.
GEMMA4_GAINS = {"k_norm": 0.25}
# The files do not record this scale, and llama.cpp takes it to be the head size.
OLDER_GEMMA: Settings = {"head_dim": 16, "query_pre_attn_scalar": 16, "sliding_window": 24}
YARN: Settings = {"beta_fast": 32.0, "beta_slow": 1.0}

CASES = [
    Case(
        "qwen35",
        "Qwen3_5ForCausalLM",
        DELTA_NET
        | layers("LLLF")
        | {"intermediate_size": 32, "tie_word_embeddings": True, "mtp_num_hidden_layers": 1},
        DELTA_NET_GAINS,
    ),
    Case(
        "qwen35moe",
        "Qwen3_5MoeForCausalLM",
        DELTA_NET
        | EXPERTS
        | layers("LF")
        | {"full_attention_interval": 2, "shared_expert_intermediate_size": 64},
        DELTA_NET_GAINS,
        converter_flags=("--no-mtp",),
    ),
    Case(
        "gemma4",
        "Gemma4ForCausalLM",
        GEMMA4
        | layers("SSFSSF")
        | {
            "intermediate_size": 32,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "num_kv_shared_layers": 3,
            "use_double_wide_mlp": True,
            "hidden_size_per_layer_input": 32,
            "vocab_size_per_layer_input": 384,
        },
        GEMMA4_GAINS,
    ),
    Case(
        "gemma4-experts",
        "Gemma4ForCausalLM",
        GEMMA4
        | layers("SF")
        | {
            "intermediate_size": 64,
            "hidden_size_per_layer_input": 0,
            "attention_k_eq_v": True,
            "num_global_key_value_heads": 1,
            "enable_moe_block": True,
            "num_experts": 6,
            "top_k_experts": 3,
            "moe_intermediate_size": 32,
        },
        GEMMA4_GAINS | {"router.scale": 8},
    ),
    Case(
        "gemma3",
        "Gemma3ForCausalLM",
        OLDER_GEMMA
        | layers("SSSSSF")
        | {
            "intermediate_size": 32,
            "rope_parameters": {
                "sliding_attention": rope(200),
                "full_attention": rope(2000, "linear", factor=8.0),
            },
        },
    ),
    Case("qwen3moe", "Qwen3MoeForCausalLM", EXPERTS | {"head_dim": 32, "norm_topk_prob": True}),
    Case(
        "llama-experts",
        "MixtralForCausalLM",
        {"num_local_experts": 6, "num_experts_per_tok": 2, "intermediate_size": 32},
    ),
    Case(
        "gpt-oss",
        "GptOssForCausalLM",
        layers("SF")
        | {
            "head_dim": 16,
            "sliding_window": 24,
            "num_local_experts": 6,
            "num_experts_per_tok": 3,
            "intermediate_size": 32,
            "max_position_embeddings": 131072,
            "rope_parameters": rope(
                150000, "yarn", factor=32.0, original_max_position_embeddings=4096, truncate=False, **YARN
            ),
        },
        {"gate_up_proj": 4, "experts.down_proj": 1 / 16, "down_proj_bias": 16, "o_proj.weight": 2},
    ),
    Case("lfm2", "Lfm2ForCausalLM", layers("CCFC") | {"intermediate_size": 64, "block_multiple_of": 32}),
    Case(
        "lfm2moe",
        "Lfm2MoeForCausalLM",
        EXPERTS | layers("CFC") | {"intermediate_size": 64, "num_dense_layers": 1},
    ),
    Case("phi3", "Phi3ForCausalLM", phi3(512)),
    Case("phi3-long", "Phi3ForCausalLM", phi3(64)),
    Case(
        "mistral3",
        "Ministral3ForCausalLM",
        {
            "head_dim": 32,
            "rope_parameters": rope(
                500,
                "yarn",
                factor=16.0,
                original_max_position_embeddings=64,
                mscale=1.0,
                mscale_all_dim=1.0,
                llama_4_scaling_beta=0.4,
                **YARN,
            ),
        },
    ),
    Case("smollm3", "SmolLM3ForCausalLM", {"num_hidden_layers": 5, "intermediate_size": 32}),
    Case(
        "granite",
        "GraniteForCausalLM",
        {
            "embedding_multiplier": 3.0,
            "residual_multiplier": 0.6,
            "attention_multiplier": 0.125,
            "logits_scaling": 2.5,
        },
        {"embed_tokens": 0.25, "q_proj": 2, "lm_head": 2},
    ),
    Case(
        "gemma2",
        "Gemma2ForCausalLM",
        OLDER_GEMMA
        | layers("SF")
        | {
            "attn_logit_softcapping": 2.5,
            "final_logit_softcapping": 2.0,
            "rope_parameters": rope(10000),  # the converter writes no base, so it must be the default
        },
        {"q_proj": 2},
    ),
    Case(
        "muse-glimmer",
        "MuseGlimmerForConditionalGeneration",
        layers("SSSF")
        | {
            "head_dim": 16,
            "intermediate_size": 32,
            "sliding_window": 24,
            "qk_scale_factor": 1.75,
            "output_multiplier": 0.4,
            "final_logit_softcapping": 2.5,
        },
        {"lm_head": 4},
        outer={
            "vision_config": {"num_hidden_layers": 1, "hidden_size": 64, "intermediate_size": 32},
            "out_hidden_size": 256,
            "projector_hidden_size": 32,
        },
    ),
    Case(
        "qwen3vl",
        "Qwen3VLForConditionalGeneration",
        {"head_dim": 32, "rope_parameters": rope(500, mrope_section=[6, 5, 5], mrope_interleaved=True)},
        outer={
            "vision_config": {
                "depth": 1,
                "hidden_size": 64,
                "intermediate_size": 32,
                "out_hidden_size": 64,
                "deepstack_visual_indexes": [0],
            }
        },
    ),
    Case("llama-lora", "LlamaForCausalLM", {}, adapter_scale=0.5),
    Case(
        "qwen4exp",
        "Qwen4ExpForCausalLM",
        DELTA_NET
        | EXPERTS
        | layers("LF")
        | {
            "full_attention_interval": 2,
            "num_experts": 4,
            "num_experts_per_tok": 2,
            "shared_expert_intermediate_size": 32,
            "output_gate_type": "sigmoid",
            "hc_count": 4,
            "hc_lowrank": 32,
            "ple_layer_ids": [1],
            "heads_per_ngram": 2,
            "ngram_vocab_size_base": 50,
            "split_ngram_parts": 2,
            "eos_token_id": 113,  # among the checked tokens, because it restarts the n-grams
            "indexer_n_heads": 4,
            "indexer_kv_heads": 1,
            "indexer_head_dim": 32,
            "indexer_budget": 24,
            "indexer_compress_ratio": 4,
        },
        DELTA_NET_GAINS
        | {"ngram_embedding": 4, "input_mix_weight": 2, "block_inject_weight": 4, "lm_head": 2},
        converter_flags=("--no-mtp",),
    ),
    Case(
        "inkling2",
        "Inkling2ForCausalLM",
        {
            "num_hidden_layers": 4,
            "layer_types": ["hybrid_sliding", "hybrid"] * 2,
            "n_layers_per_attn_res_block": 2,
            "unpadded_vocab_size": 384,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "head_dim": 32,
            "swa_num_attention_heads": 4,
            "swa_num_key_value_heads": 2,
            "swa_head_dim": 16,
            "sliding_window_size": 24,
            "d_rel": 32,
            "rel_extent": 64,
            "log_scaling_n_floor": 48,
            "log_scaling_alpha": 0.4,
            "qk_l2_clip_threshold": 5.0,
            "rel_l2_clip_threshold": 5.0,
            "intermediate_size": 32,
            "moe_intermediate_size": 32,
            "n_routed_experts": 4,
            "num_experts_per_tok": 2,
            "route_scale": 2.0,
            "mlp_gate_softcap": 1.5,
            "mlp_up_softcap": 2.0,
            "final_logit_softcapping": 3.0,
        },
        {"k_proj.linear": 2, "sink_proj": 3},
    ),
]
