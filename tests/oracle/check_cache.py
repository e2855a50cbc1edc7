#!/usr/bin/env python3
"""Measure what a quantized KV cache costs, with llama.cpp's cost as the yardstick.

Each engine's next-token distributions are compared with its own from an f16 cache, on the same tokens.
Our mean KL divergence may be at most 1.2 times llama.cpp's. Needs `pip install llama-cpp-python`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]

GGML_TYPES = {"f16": 1, "q4_0": 2, "q8_0": 8}
ALLOWED_RATIO = 1.2


def our_logits(command: list[str], tokens: list[int], cache: str) -> Logits:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "logits.npy"
        flags = ["--tokens", ",".join(map(str, tokens)), "--npy", str(out), "--kv", cache]
        subprocess.run([*command, *flags], check=True, stdout=subprocess.DEVNULL)
        logits: Logits = np.load(out)
    return logits


def peer_logits(model: Path, tokens: list[int], cache: str, threads: int) -> Logits:
    names = cache.split(",")
    peer = llama_cpp.Llama(
        str(model),
        n_ctx=len(tokens),
        n_threads_batch=threads,
        type_k=GGML_TYPES[names[0]],
        type_v=GGML_TYPES[names[-1]],
        logits_all=True,
        flash_attn=True,
        verbose=False,
    )
    peer.eval(tokens)
    logits: Logits = np.array(peer.scores[: len(tokens)])
    return logits


def log_probabilities(row: Logits) -> NDArray[np.float64]:
    shifted = row.astype(np.float64) - row.max()
    result: NDArray[np.float64] = shifted - np.log(np.exp(shifted).sum())
    return result


def divergences(expected: Logits, actual: Logits) -> list[float]:
    pairs = zip(map(log_probabilities, expected), map(log_probabilities, actual), strict=True)
    return [float(np.sum(np.exp(p) * (p - q))) for p, q in pairs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--tokens", type=int, default=4096, help="use this many of the text's tokens")
    parser.add_argument("--context", type=int, default=1024, help="in separate runs of this length")
    parser.add_argument("--caches", nargs="+", default=["q8_0", "q8_0,q4_0", "q4_0"], metavar="K[,V]")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--flags", default="--gpu-layers 0", help="more flags for our logits command")
    args = parser.parse_args()

    tokenize = [str(args.cli), "tokenize", str(args.model), "--json"]
    tokens = json.loads(subprocess.check_output(tokenize, input=args.text.read_bytes()))[: args.tokens]
    command = [str(args.cli), "logits", str(args.model), "-t", str(args.threads), *args.flags.split()]
    ours: dict[str, list[float]] = {cache: [] for cache in args.caches}
    theirs: dict[str, list[float]] = {cache: [] for cache in args.caches}
    for first in range(0, len(tokens), args.context):
        run = tokens[first : first + args.context]
        exact = our_logits(command, run, "f16")
        for cache, found in ours.items():
            found += divergences(exact, our_logits(command, run, cache))
        exact = peer_logits(args.model, run, "f16", args.threads)
        for cache, found in theirs.items():
            found += divergences(exact, peer_logits(args.model, run, cache, args.threads))

    failures = 0
    print(f"Mean KL divergence over {len(tokens)} tokens\n{'Cache':12}{'Ours':>10}{'llama.cpp':>11}  Ratio")
    for cache in args.caches:
        our_mean, their_mean = np.mean(ours[cache]), np.mean(theirs[cache])
        # Nothing at all would mean that the cache was not quantized.
        passed = 0 < our_mean <= ALLOWED_RATIO * their_mean
        failures += not passed
        row = f"{cache:12}{our_mean:10.6f}{their_mean:11.6f}{our_mean / their_mean:7.2f}"
        print(row if passed else f"{row} FAILED")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
