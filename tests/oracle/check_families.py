#!/usr/bin/env python3
"""Make a tiny random model of each family with llama.cpp's converter, and record its reference logits.

The reference is float32 transformers. With --cli, our logits are held to the bound of check_logits.py.
Needs `pip install gguf torch transformers peft llama-cpp-python`, the last built from the same llama.cpp.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from check_logits import Logits, error, our_logits, peer_logits, within_bound
from family_cases import CASES, Case
from family_convert import convert, save_tokenizer
from family_ties import break_ties
from family_weights import add_adapter, make_model, save, use_mxfp4_experts

# The tokens outrun every window and every short original context. The C++ tests mirror these three.
TOKENS = [(7 + 53 * position) % 384 for position in range(200)]
SAMPLES = 256
SAMPLE_STEP = 299

# In spreads of the scores. Rounding to float16 moves them by about a thousandth of that spread.
LEAST_MARGIN = 0.015


def sample(logits: Logits) -> Logits:
    return logits.reshape(-1)[::SAMPLE_STEP][:SAMPLES]


def adapter_of(path: Path) -> Path:
    return path.with_suffix(".adapter.gguf")


def write_case(case: Case, llama: Path, path: Path) -> Logits:
    """Writes the case's files and returns its reference logits."""
    model = make_model(case)
    packed = use_mxfp4_experts(model, case) if model.config.model_type == "gpt_oss" else {}
    margin = break_ties(model, TOKENS)
    if margin < LEAST_MARGIN:
        raise RuntimeError(f"{case.name} makes a choice by a margin of only {margin:.4f}")
    with tempfile.TemporaryDirectory() as scratch:
        base, adapter = Path(scratch) / case.name, Path(scratch) / "adapter"
        save(model, packed, base)
        save_tokenizer(base)
        # llama.cpp expects Phi's special tokens in any model that is named after it.
        convert(llama / "convert_hf_to_gguf.py", base, path, "--model-name", "Tiny", *case.converter_flags)
        if case.adapter_scale:
            model = add_adapter(model, case.adapter_scale, adapter)
            (adapter / "README.md").unlink()  # its model card would become metadata
            convert(llama / "convert_lora_to_gguf.py", adapter, adapter_of(path), "--base", str(base))
    logits: Logits = model(torch.tensor([TOKENS])).logits[0].numpy()
    return logits


def record(golden: Path, name: str, fields: list[str]) -> None:
    """Replaces one case's line, so that a run of a few cases keeps the others."""
    lines = {line.split()[0]: line for line in golden.read_text().splitlines()} if golden.exists() else {}
    lines[name] = " ".join([name, *fields])
    golden.write_text("".join(f"{lines[case.name]}\n" for case in CASES if case.name in lines))


def check_case(case: Case, args: argparse.Namespace) -> int:
    """Prints the case's row and returns how many of our runs missed the bound."""
    path = args.out / f"{case.name}.gguf"
    expected = write_case(case, args.llama.resolve(), path)
    options: dict[str, Any] = {"n_threads": 1, "n_threads_batch": 1}
    flags = []
    if case.adapter_scale:
        options |= {"lora_path": str(adapter_of(path)), "lora_scale": case.adapter_scale}
        flags = ["--lora-scaled", f"{adapter_of(path)}:{case.adapter_scale}"]
    peers = {batch: peer_logits(path, TOKENS, batch, **options) for batch in (512, 1)}

    errors = [f"{error(sample(peer), sample(expected)):.5f}" for peer in peers.values()]
    record(args.out / "golden_logits.txt", case.name, errors + [f"{value:.4f}" for value in sample(expected)])
    if args.keep:
        np.save(args.keep / f"{case.name}.npy", expected)
        np.save(args.keep / f"{case.name}.peer.npy", peers[512])

    failures, row = 0, f"{case.name:16}"
    for batch, peer in peers.items():
        theirs = error(peer, expected)
        if args.cli:
            ours = error(our_logits(args.cli, path, TOKENS, batch, *flags), expected)
            passed = within_bound(ours, theirs)
            failures += not passed
            row += f" {ours:13.5f} {theirs:10.5f}{'' if passed else ' FAILED'}"
        else:
            row += f" {'-':>13} {theirs:10.5f}"
    print(row, flush=True)
    return failures


def main() -> int:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama", type=Path, help="a folder with llama.cpp's source")
    parser.add_argument("--cases", nargs="+", choices=names, default=names, metavar="CASE")
    parser.add_argument("--cli", type=Path, help="check this quantscope-cli too")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "runtime/families")
    parser.add_argument("--keep", type=Path, help="save both references' full logits in this folder")
    args = parser.parse_args()

    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    for folder in filter(None, (args.out, args.keep)):
        folder.mkdir(parents=True, exist_ok=True)
    print(f"{'Case':16} Batched: ours  llama.cpp  Singly: ours  llama.cpp", flush=True)
    failures = sum(check_case(case, args) for case in CASES if case.name in args.cases)
    if args.cli:
        print(f"{2 * len(args.cases) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
