#!/usr/bin/env python3
"""Compare each tensor's type and size with `llama-quantize --dry-run`, with and without a matrix.

A case is a family's test file with its layers repeated, its rows lengthened to a multiple of some number,
and some keys changed. Only headers are written. --golden records digests of the peer's types.
"""

import argparse
import hashlib
import json
import math
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np

FAMILIES = Path(__file__).parent.parent / "runtime/families"
RECIPES = (
    "F16 BF16 Q8_0 Q6_K Q5_1 Q5_K_M Q5_K_S Q5_0 Q4_1 Q4_K_M Q4_K_S IQ4_NL Q4_0 IQ4_XS Q3_K_L Q3_K_M "
    "IQ3_M IQ3_S Q3_K_S IQ3_XS IQ3_XXS Q2_K IQ2_M IQ2_S IQ2_XS IQ2_XXS"
).split()
SHARED = "attention.head_count_kv=1"
SPECIAL_CASES = [
    "llama-lora 16 256 attention.head_count_kv=4",
    f"llama-lora 16 256 {SHARED}",
    f"llama-lora 16 32 {SHARED}",
    "llama-lora 16 48",
    "llama-lora 40 256",
    f"llama-lora 40 256 {SHARED}",
    "llama-lora 40 256 attention.head_count_kv=4",
    f"llama-lora 40 256 architecture=qwen2 {SHARED}",
    f"llama-lora 40 256 architecture=qwen3 {SHARED}",
    "llama-lora 34 256 architecture=jais2",
    "llama-lora 16 256 architecture=falcon",
    "llama-experts 16 256 expert_count=8",
    "llama-experts 16 32 expert_count=8",
    "llama-experts 16 256 expert_count=3",
    "qwen35moe 16 256 expert_count=8",
]
TENSOR_LINE = re.compile(
    r"\] (\S+) +- \[.*type = +(\w+), size = +([\d.]+) MiB(?: -> +([\d.]+) MiB \((\w+)\))?"
)


def write_case(case: str, path: Path) -> None:
    family, repeats, multiple, *settings = case.split()
    changes = dict(setting.split("=") for setting in settings)
    reader = gguf.GGUFReader(FAMILIES / f"{family}.gguf")
    own = reader.fields["general.architecture"].contents()
    architecture = changes.pop("architecture", own)
    layers = reader.fields[f"{own}.block_count"].contents()
    changes["block_count"] = str(layers * int(repeats))
    writer = gguf.GGUFWriter(path, architecture)
    for key, field in reader.fields.items():
        if key.startswith(f"{own}."):
            key, value = key.removeprefix(f"{own}."), field.contents()
            if isinstance(value, list) and len(value) == layers and "sections" not in key:
                value *= int(repeats)
            value = int(changes[key]) if key in changes else value
            writer.add_key_value(f"{architecture}.{key}", value, field.types[0], field.types[-1])
        elif key.startswith("tokenizer."):
            writer.add_key_value(key, field.contents(), field.types[0], field.types[-1])
    if architecture in ("falcon", "jais2"):
        writer.add_layer_norm_eps(1e-5)

    total = 0
    for tensor in reader.tensors:
        shape = [int(size) for size in tensor.shape]
        shape[0] = math.ceil(shape[0] / int(multiple)) * int(multiple)
        block, block_bytes = gguf.GGML_QUANT_SIZES[tensor.tensor_type]
        size = math.prod(shape) // block * block_bytes
        names = [tensor.name]
        if tensor.name.startswith("blk."):
            _, layer, rest = tensor.name.split(".", 2)
            names = [f"blk.{int(layer) + layers * turn}.{rest}" for turn in range(int(repeats))]
        for name in names:
            writer.add_tensor_info(name, shape[::-1], np.dtype(np.float32), size, tensor.tensor_type)
            total += size + 32
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size + 32 + total)


def write_matrix(tensor: gguf.ReaderTensor, path: Path) -> None:
    """In the legacy form. One entry is enough, as the mixes ask only whether there is a matrix."""
    name, columns = tensor.name.encode(), int(tensor.shape[0])
    head = struct.pack(f"<ii{len(name)}sii", 1, len(name), name, 1, columns)
    path.write_bytes(head + np.ones(columns, np.float32).tobytes())


def run(*command: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"{command} failed: {done.stderr[-500:]}")
    return done


def check(args: argparse.Namespace, model: Path, flags: list[object]) -> tuple[list[str], int]:
    """A digest of the peer's types for each recipe, and the number of tensors on which we differ."""
    ours = json.loads(
        run(args.cli, "quantize", model, "x.gguf", *RECIPES, "--dry-run", "--json", *flags).stdout
    )
    digests, faults = [], 0
    for recipe, plan in zip(RECIPES, ours["outputs"], strict=True):
        log = run(args.llama_quantize, "--dry-run", *flags, model, recipe).stderr
        peer = {
            name: ((new_type or old_type).upper(), float(new_size or old_size))
            for name, old_type, old_size, new_size, new_type in TENSOR_LINE.findall(log)
        }
        assert len(peer) == len(plan["tensors"]), log
        for tensor in plan["tensors"]:
            kind, mebibytes = peer[tensor["name"]]
            if kind != tensor["type"] or abs(mebibytes - tensor["bytes"] / 2**20) > 0.00501:
                print(f"  {recipe}: {tensor} should be {kind} of {mebibytes} MiB")
                faults += 1
        listing = "".join(f"{name} {peer[name][0]}\n" for name in sorted(peer))
        digests.append(hashlib.sha256(listing.encode()).hexdigest()[:4])
    return digests, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*", help="files to check in place of the cases")
    parser.add_argument("--llama-quantize", type=Path, required=True)
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--golden", type=Path)
    args = parser.parse_args()

    families = sorted(path.stem for path in FAMILIES.glob("*.gguf") if "." not in path.stem)
    cases = [f"{family} {size}" for family in families for size in ("1 1", "9 256")] + SPECIAL_CASES
    lines, total = [f"recipes: {' '.join(RECIPES)}"], 0
    with tempfile.TemporaryDirectory() as folder:
        matrix = Path(folder) / "imatrix.dat"
        for case in args.models or cases:
            model = Path(case) if args.models else Path(folder) / "case.gguf"
            if not args.models:
                write_case(case, model)
            write_matrix(next(one for one in gguf.GGUFReader(model).tensors if "embd" in one.name), matrix)
            plain, plain_faults = check(args, model, [])
            calibrated, faults = check(args, model, ["--imatrix", matrix])
            print(f"{case}: {plain_faults + faults} differences", flush=True)
            total += plain_faults + faults
            lines.append(f"{case}: {' '.join(a + b for a, b in zip(plain, calibrated, strict=True))}")
    if args.golden:
        args.golden.write_text("\n".join(lines) + "\n")
    sys.exit(total > 0)


if __name__ == "__main__":
    main()
