#!/usr/bin/env python3
"""Time Quantscope, llama.cpp and ik_llama.cpp in alternation, and print the ratios as Markdown.

Build the peers with GGML_NATIVE=ON, and run nothing else meanwhile.
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# By the tokens of the prompt and of the reply, one of which is 0.
Results = dict[tuple[int, int], dict[str, Any]]
Engine = Callable[[argparse.Namespace, Path], Results]


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed: {result.stderr.strip()[-2000:]}")
    return result.stdout or result.stderr


def bench(args: argparse.Namespace, *command: object) -> Results:
    output = run(*command, "-p", args.prompt, "-n", args.generate, "-t", args.threads, "-r", args.repetitions)
    return {(row["n_prompt"], row["n_gen"]): row for row in json.loads(output)}


def ours(args: argparse.Namespace, model: Path) -> Results:
    flags = ("-ngl", 0, "-d", args.depth, "--kv", args.kv, "--limits", "--json")
    return bench(args, args.cli, "bench", model, *flags)


def peer_flags(args: argparse.Namespace, model: Path) -> tuple[object, ...]:
    return ("-m", model, "-ngl", 0, "-ctk", args.kv, "-ctv", args.kv)


def llama(args: argparse.Namespace, model: Path) -> Results:
    return bench(args, args.llama / "llama-bench", *peer_flags(args, model), "-d", args.depth, "-o", "json")


def ik(args: argparse.Namespace, model: Path) -> Results:
    if args.depth == 0:
        return bench(args, args.ik / "llama-bench", *peer_flags(args, model), "-o", "json")
    # Its llama-bench has no depth. This program times both kinds of work after each batch.
    prompt = int(args.prompt)
    flags = ("-c", args.depth + prompt, "-ub", prompt, "-n", args.generate, "-t", args.threads)
    output = run(args.ik / "llama-sweep-bench", *peer_flags(args, model), *flags, "--output-format", "jsonl")
    rows = [json.loads(line) for line in output.splitlines() if line.startswith('{"n_kv_max"')]
    row = next(row for row in rows if row["n_kv"] == args.depth)
    return {(prompt, 0): {"avg_ts": row["speed_pp"]}, (0, args.generate): {"avg_ts": row["speed_tg"]}}


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def print_rows(args: argparse.Namespace, model: Path, peers: list[Engine]) -> None:
    order = [ours, *peers]
    rounds: dict[Engine, list[Results]] = {engine: [] for engine in order}
    for _ in range(args.rounds):
        for engine in order:
            rounds[engine].append(engine(args, model))
        order.append(order.pop(0))  # no engine always runs first
    for work in rounds[ours][0]:
        own = [results[work] for results in rounds[ours]]
        cells = [
            model.stem,
            f"{'prefill' if work[0] else 'decode'} {sum(work)}"
            + (f" at {args.depth}, {args.kv}" if args.depth else ""),
            f"{statistics.median(row['avg_ts'] for row in own):.1f}",
        ]
        for peer in peers:
            pairs = zip(own, rounds[peer], strict=True)
            cells.append(spread([row["avg_ts"] / results[work]["avg_ts"] for row, results in pairs]))
        cells.append(f"{statistics.median(row['avg_ts'] / row['limit_ts'] for row in own):.0%}")
        unplanned = max(row["private_bytes"] - row["cache_bytes"] - row["scratch_bytes"] for row in own)
        print(f"| {' | '.join(cells)} | {unplanned / 1e6:+.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--llama", type=Path, required=True, help="the folder of llama.cpp's programs")
    parser.add_argument("--ik", type=Path, help="the folder of ik_llama.cpp's")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--prompt", default="512", help="at depth 0, may be a list such as 2,4,8")
    parser.add_argument("--generate", type=int, default=128)
    parser.add_argument("--depth", type=int, default=0, help="with --ik, a multiple of the prompt")
    parser.add_argument("--kv", default="f16")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--repetitions", type=int, default=1, help="within one round")
    args = parser.parse_args()

    peers: dict[str, Engine] = {"llama.cpp": llama}
    if args.ik:
        peers["ik_llama.cpp"] = ik
    print(f"| File | Work | Ours, tok/s | {' | '.join(peers)} | Of limit | Private memory against plan |")
    print("|---|---|" + "--:|" * (len(peers) + 3))
    for model in args.models:
        print_rows(args, model, list(peers.values()))


if __name__ == "__main__":
    main()
