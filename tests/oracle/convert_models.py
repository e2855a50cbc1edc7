"""Tiny checkpoints of the families that we convert, in the forms in which they are published and saved."""

import copy
import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from family_cases import COMMON, DELTA_NET, Settings, layers, rope
from numpy.typing import NDArray

Shapes = dict[str, list[int]]


@dataclass(frozen=True)
class Case:
    name: str
    model: str  # a class of transformers
    settings: Settings
    outer: Settings | None = None  # of a model that also sees images
    edit: Callable[[Settings, Shapes], None] | None = None  # changes what transformers saved
    dtype: str = "bfloat16"
    shards: int = 1
    # The tensors and keys in which we part from llama.cpp's converter on purpose.
    differences: tuple[str, ...] = ()
    recorded: bool = True


def steps(name: str, count: int) -> NDArray[np.float32]:
    """Numbers from 0 to 127, mirrored in convert/families_test.cpp."""
    seed = int(hashlib.sha256(name.encode()).hexdigest()[:8], 16)
    mixed = (np.arange(count, dtype=np.uint32) + np.uint32(seed)) * np.uint32(2654435761)
    mixed = (mixed ^ (mixed >> 15)) * np.uint32(2246822519)
    return np.array(mixed >> 25, np.float32)


def weights(name: str, shape: list[int]) -> NDArray[np.float32]:
    drawn = steps(name, math.prod(shape)).reshape(shape)
    return np.array((drawn + 32) / 128 if "norm" in name else (drawn - 64) / 256, np.float32)


def fuse_experts(config: Settings, shapes: Shapes) -> None:
    count, size, width = config["num_local_experts"], config["moe_intermediate_size"], config["hidden_size"]
    for name in [name for name in shapes if ".experts." in name]:
        del shapes[name]
        experts = name.partition(".experts.")[0] + ".experts"
        shapes[f"{experts}.gate_up_proj"] = [count, 2 * size, width]
        shapes[f"{experts}.down_proj"] = [count, width, size]


def use_older_keys(config: Settings, _: Shapes) -> None:
    config["num_experts"] = config.pop("num_local_experts")
    config["rope_theta"] = config.pop("rope_parameters")["rope_theta"]


def add_prediction_layer(config: Settings, shapes: Shapes) -> None:
    text = config["text_config"]
    width = text["hidden_size"]
    last = f"model.language_model.layers.{text['num_hidden_layers'] - 1}."
    shapes |= {f"mtp.layers.0.{name[len(last) :]}": shapes[name] for name in shapes if name.startswith(last)}
    shapes["mtp.fc.weight"] = [width, 2 * width]
    for norm in ("norm", "pre_fc_norm_embedding", "pre_fc_norm_hidden"):
        shapes[f"mtp.{norm}.weight"] = [width]


def publish_gemma(config: Settings, _: Shapes) -> None:
    """Google's files state only what differs from the defaults, and in the older form."""
    kept = (
        "hidden_size",
        "intermediate_size",
        "num_hidden_layers",
        "model_type",
        "sliding_window",
        "vocab_size",
    )
    config["text_config"] = {key: config["text_config"][key] for key in kept}
    config["text_config"]["rope_scaling"] = {"rope_type": "linear", "factor": 8.0}
    del config["tie_word_embeddings"]


def use_older_gemma_keys(config: Settings, _: Shapes) -> None:
    del config["layer_types"], config["rope_parameters"]
    config |= {"sliding_window_pattern": 2, "rope_theta": 2000, "rope_local_base_freq": 200}


LLAMA3 = rope(500, "llama3", factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0)
EXPERTS: Settings = {
    "num_experts": 4,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 32,
    "head_dim": 32,
    "norm_topk_prob": True,
}
# Three value heads for each key head, so that undoing their order is not the same as doing it.
QWEN35 = DELTA_NET | {"linear_num_value_heads": 6, "mtp_num_hidden_layers": 1}
GEMMA: Settings = {
    "head_dim": 16,
    "query_pre_attn_scalar": 16,
    "sliding_window": 8,
    "rope_parameters": {"sliding_attention": rope(200), "full_attention": rope(2000, "linear", factor=8.0)},
}
GEMMA_DEFAULTS: Settings = {"head_dim": 256, "num_attention_heads": 8, "num_key_value_heads": 4}
ONE_HEAD: Settings = {"head_dim": 8, "num_attention_heads": 1, "num_key_value_heads": 1}
VISION: Settings = {
    "num_hidden_layers": 1,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 1,
}

CASES = [
    Case(
        "llama",
        "LlamaForCausalLM",
        {"attention_bias": True, "rope_parameters": LLAMA3 | {"original_max_position_embeddings": 64}},
        dtype="float16",
    ),
    Case("qwen2", "Qwen2ForCausalLM", {"tie_word_embeddings": True}, dtype="float32"),
    Case(
        "qwen3",
        "Qwen3ForCausalLM",
        {
            "head_dim": 32,
            "rope_parameters": rope(500, "yarn", factor=4.0, original_max_position_embeddings=256),
        },
        shards=2,
    ),
    Case("qwen3moe", "Qwen3MoeForCausalLM", EXPERTS, edit=use_older_keys, shards=3),
    Case("qwen3moe-fused", "Qwen3MoeForCausalLM", EXPERTS, edit=fuse_experts),
    Case(
        "qwen35",
        "Qwen3_5ForConditionalGeneration",
        QWEN35 | layers("LF") | {"full_attention_interval": 2, "tie_word_embeddings": True},
        {"vision_config": VISION | {"out_hidden_size": 64}, "tie_word_embeddings": True},
        add_prediction_layer,
        shards=2,
    ),
    Case("qwen35-text", "Qwen3_5ForCausalLM", QWEN35 | layers("LFL")),
    Case("gemma3", "Gemma3ForCausalLM", GEMMA | layers("SSSSSF") | {"final_logit_softcapping": 3.0}),
    Case(
        "gemma3-vision",
        "Gemma3ForConditionalGeneration",
        GEMMA | GEMMA_DEFAULTS | layers("SSSSSF"),
        {"vision_config": VISION | {"image_size": 28, "patch_size": 14}, "mm_tokens_per_image": 4},
        publish_gemma,
    ),
    Case(
        "gemma3-unusual",
        "Gemma3ForCausalLM",
        GEMMA | layers("SF") | {"query_pre_attn_scalar": 64},
        edit=use_older_gemma_keys,
        differences=("attn_q_norm.weight",),
    ),
    # Readers know this size by its depth. Its attention is soft, or rounding would grow through the layers.
    Case(
        "gemma3-27b",
        "Gemma3ForCausalLM",
        GEMMA | ONE_HEAD | {"num_hidden_layers": 62, "query_pre_attn_scalar": 64},
        recorded=False,
    ),
]


def save_weights(case: Case, shapes: Shapes, folder: Path) -> None:
    dtype = getattr(torch, case.dtype)
    files = [f"model-{shard + 1:05}-of-{case.shards:05}.safetensors" for shard in range(case.shards)]
    if case.shards == 1:
        files = ["model.safetensors"]
    places = {name: files[index % case.shards] for index, name in enumerate(shapes)}
    for file in files:
        names = [name for name in shapes if places[name] == file]
        tensors = {name: torch.from_numpy(weights(name, shapes[name])).to(dtype) for name in names}
        safetensors.torch.save_file(tensors, folder / file, {"format": "pt"})
    if case.shards > 1:
        (folder / "model.safetensors.index.json").write_text(
            json.dumps({"metadata": {}, "weight_map": places})
        )


def save_case(case: Case, folder: Path) -> tuple[Settings, Shapes]:
    """Lets transformers choose the configuration's keys and the tensors' names. Returns both."""
    kind = getattr(transformers, case.model)
    settings = copy.deepcopy(COMMON | case.settings)
    if case.outer is not None:
        settings = copy.deepcopy(case.outer) | {"text_config": settings}
    kind(kind.config_class(**settings)).save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    saved = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    shapes = {name: list(saved[name].shape) for name in sorted(saved)}
    (folder / "model.safetensors").unlink()
    if case.edit:
        case.edit(config, shapes)
    (folder / "config.json").write_text(json.dumps(config))
    save_weights(case, shapes, folder)
    return config, shapes


def load_model(folder: Path) -> Any:
    kind = getattr(transformers, json.loads((folder / "config.json").read_text())["architectures"][0])
    model, report = kind.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager", output_loading_info=True
    )
    if report["missing_keys"]:
        raise RuntimeError(f"transformers finds no {report['missing_keys']} in {folder.name}")
    return model.eval().requires_grad_(False)
