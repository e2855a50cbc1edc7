#!/usr/bin/env python3
"""Check our logits against float32 transformers, with llama.cpp's error as the yardstick.

Our relative L2 error, batched and token by token, may be at most 1.5 times llama.cpp's plus 0.004.
Needs `pip install gguf torch transformers llama-cpp-python`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray
from reference import reference_logits

Logits = NDArray[np.float32]

# These three are mirrored in runtime/golden_test.cpp. The tokens fill more than one tile of the cache.
TOKENS = [(7 + 53 * position) % 384 for position in range(70)]
SAMPLES = 128
SAMPLE_STEP = 209


def our_logits(cli: Path, model: Path, tokens: list[int], batch: int, *more: str) -> Logits:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "logits.npy"
        flags = ["--tokens", ",".join(map(str, tokens)), "--npy", str(out), "-b", str(batch), *more]
        subprocess.run([str(cli), "logits", str(model), *flags], check=True, stdout=subprocess.DEVNULL)
        logits: Logits = np.load(out)
    return logits


def peer_logits(model: Path, tokens: list[int], batch: int, **options: Any) -> Logits:
    peer = llama_cpp.Llama(
        str(model), n_ctx=len(tokens), logits_all=True, flash_attn=True, verbose=False, **options
    )
    for first in range(0, len(tokens), batch):
        peer.eval(tokens[first : first + batch])
    logits: Logits = np.array(peer.scores[: len(tokens)])
    return logits


def error(actual: Logits, expected: Logits) -> float:
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def within_bound(ours: float, theirs: float) -> bool:
    return ours <= 1.5 * theirs + 0.004


def sample(logits: Logits) -> Logits:
    return logits.reshape(-1)[::SAMPLE_STEP][:SAMPLES]


def tokenize(cli: Path, model: Path, text: Path) -> list[int]:
    command = [str(cli), "tokenize", str(model), "--json"]
    tokens: list[int] = json.loads(subprocess.check_output(command, input=text.read_bytes()))
    return tokens[:512]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--text", type=Path, help="use this text's first 512 tokens")
    parser.add_argument("--golden", type=Path, help="record samples of the reference here")
    args = parser.parse_args()

    failures = 0
    golden = []
    print(f"{'Model':36} Batched: ours  llama.cpp  Singly: ours  llama.cpp")
    for model in args.models:
        tokens = tokenize(args.cli, model, args.text) if args.text else TOKENS
        expected = reference_logits(model, tokens)
        row, record = f"{model.stem:36}", [model.stem]
        for batch in (512, 1):
            peer = peer_logits(model, tokens, batch)
            ours, theirs = error(our_logits(args.cli, model, tokens, batch), expected), error(peer, expected)
            passed = within_bound(ours, theirs)
            failures += not passed
            row += f" {ours:13.5f} {theirs:10.5f}{'' if passed else ' FAILED'}"
            record.append(f"{error(sample(peer), sample(expected)):.5f}")
        print(row, flush=True)
        golden.append(" ".join(record + [f"{value:.3f}" for value in sample(expected)]) + "\n")
    if args.golden:
        args.golden.write_text("".join(golden))
    print(f"{2 * len(args.models) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
