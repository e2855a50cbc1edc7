"""Seeded random transformers models for the family cases, and their checkpoints."""

import copy
import json
import math
import zlib
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from family_cases import COMMON, Case

Tensors = dict[str, torch.Tensor]

MXFP4_LEVELS = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6])
LEVELS_SPREAD = math.sqrt(56 / 3)  # of the whole numbers from -7 to 7


def levels(shape: Any, spread: float) -> torch.Tensor:
    """Fifteen values that float16 holds exactly, so that conversion loses nothing and git packs them."""
    fraction, exponent = math.frexp(spread / LEVELS_SPREAD)
    return torch.randint(-7, 8, shape) * math.ldexp(round(fraction * 8) / 8, exponent)


def gain(case: Case, name: str) -> float:
    return math.prod(factor for part, factor in case.gains.items() if part in name)


def draw(name: str, initial: torch.Tensor, tied: bool) -> torch.Tensor:
    shape = initial.shape
    if name.endswith("A_log"):  # decays slow enough that the state remembers tens of tokens
        return levels(shape, 0.8) - 2
    if name.endswith("sinks"):
        return levels(shape, 1) + 3
    if name.endswith(("expert_bias", "correction_bias")):
        return levels(shape, 0.1)
    if name.endswith("bias"):
        return levels(shape, 0.4)
    if name.endswith(".query"):  # Inkling's attention over earlier layers
        return levels(shape, 1)
    if len(shape) == 1 or name.endswith(".scale"):  # a gain, which some families store less one
        return initial + levels(shape, 0.25)
    if name.endswith("embed_tokens.weight") and not tied:
        return levels(shape, 1)
    return levels(shape, shape[-1] ** -0.5)


def make_model(case: Case) -> Any:
    kind = getattr(transformers, case.model)
    settings = copy.deepcopy(COMMON | case.settings)
    if case.outer is not None:
        settings = copy.deepcopy(case.outer) | {"text_config": settings}
    # Only the eager attention knows every soft cap and sink.
    config = kind.config_class(**settings, attn_implementation="eager", experts_implementation="eager")
    model = kind(config).float().eval().requires_grad_(False)
    tied = model.get_input_embeddings().weight is model.get_output_embeddings().weight
    torch.manual_seed(zlib.crc32(case.name.encode()))
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(draw(name, tensor, tied) * gain(case, name))
    return model


def use_mxfp4_experts(model: Any, case: Case) -> Tensors:
    """Redraws gpt-oss's experts from MXFP4 blocks, and returns those as its checkpoints store them."""
    packed = {}
    for name, weight in model.named_parameters():
        if not name.endswith(("experts.gate_up_proj", "experts.down_proj")):
            continue
        experts, columns, rows = weight.shape
        codes = torch.randint(16, (experts, rows, columns // 32, 32))
        middle = round(math.log2(gain(case, name) * columns**-0.5 / MXFP4_LEVELS.std()))
        exponents = middle + torch.randint(-1, 2, codes.shape[:-1])
        weight.copy_((MXFP4_LEVELS[codes] * 2.0 ** exponents[..., None]).flatten(2).transpose(1, 2))
        packed[f"{name}_blocks"] = (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8)
        packed[f"{name}_scales"] = (exponents + 127).to(torch.uint8)
    return packed


def prediction_layer(model: Any) -> Tensors:
    """Qwen's extra layer for drafting, which transformers does not model and an engine must pass over."""
    width = model.config.hidden_size
    last = model.model.layers[-1].state_dict()
    shapes = {f"layers.0.{name}": tensor.shape for name, tensor in last.items()}
    shapes["fc.weight"] = (width, 2 * width)
    for norm in ("norm", "pre_fc_norm_embedding", "pre_fc_norm_hidden"):
        shapes[f"{norm}.weight"] = (width,)
    return {f"mtp.{name}": levels(shape, 0.125) for name, shape in shapes.items()}


def save(model: Any, packed: Tensors, folder: Path) -> None:
    model.save_pretrained(folder)
    weights_file, config_file = folder / "model.safetensors", folder / "config.json"
    tensors = safetensors.torch.load(weights_file.read_bytes())
    config = json.loads(config_file.read_text())
    if config.get("mtp_num_hidden_layers"):
        tensors |= prediction_layer(model)
    if packed:
        tensors = {name: value for name, value in tensors.items() if f"{name}_blocks" not in packed} | packed
        config["quantization_config"] = {"quant_method": "mxfp4"}
    if config["model_type"] == "qwen4_exp_text":
        # transformers renames these layers on loading, and the converter then leaves their indexer off.
        # Without a model type, it reads the published name straight from the file.
        config["layer_types"] = [kind.replace("indexed", "full") for kind in config["layer_types"]]
        del config["model_type"]
    safetensors.torch.save_file(tensors, weights_file)
    config_file.write_text(json.dumps(config))


def add_adapter(model: Any, scale: float, folder: Path) -> Any:
    """Saves a random LoRA adapter for every matrix of the layers, and returns the model with it applied."""
    adapted = peft.get_peft_model(model, peft.LoraConfig(r=32, lora_alpha=48, target_modules="all-linear"))
    for name, weight in adapted.requires_grad_(False).named_parameters():
        if "lora_" in name:
            weight.copy_(levels(weight.shape, 0.7 * weight.shape[-1] ** -0.5))
    adapted.save_pretrained(folder, save_embedding_layers=False)
    for module in adapted.modules():
        if isinstance(module, peft.tuners.lora.LoraLayer):
            module.scale_layer(scale)
    return adapted.eval()
