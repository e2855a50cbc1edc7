#!/usr/bin/env python3
"""Time Quantscope and a native llama.cpp in alternation, and print the ratios as Markdown.

Build the peer with GGML_NATIVE=ON, and run nothing else meanwhile.
"""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Rounds:
    """One workload on one file; an entry per round."""

    ours: list[dict[str, Any]] = field(default_factory=list)
    peer: list[dict[str, Any]] = field(default_factory=list)


def run_json(command: list[str]) -> dict[str, Any]:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed: {result.stderr.strip()}")
    first: dict[str, Any] = json.loads(result.stdout)[0]
    return first


def measure(args: argparse.Namespace, model: Path, prompt: int, generated: int) -> Rounds:
    settings = {"-p": prompt, "-n": generated, "-d": args.depth, "-t": args.threads, "-r": args.repetitions}
    flags = [str(word) for pair in settings.items() for word in pair]
    rounds = Rounds()
    engines = [
        (rounds.ours, [str(args.cli), "bench", str(model), *flags, "--limits", "--json"]),
        (rounds.peer, [str(args.llama_bench), "-m", str(model), *flags, "-ngl", "0", "-o", "json"]),
    ]
    for _ in range(args.rounds):
        for results, command in engines:
            results.append(run_json(command))
        engines.reverse()  # neither engine always runs first
    return rounds


def table_row(model: Path, work: str, rounds: Rounds) -> str:
    ratios = [ours["avg_ts"] / peer["avg_ts"] for ours, peer in zip(rounds.ours, rounds.peer, strict=True)]
    unplanned = max(r["private_bytes"] - r["cache_bytes"] - r["scratch_bytes"] for r in rounds.ours)
    cells = [
        model.stem,
        work,
        f"{statistics.median(r['avg_ts'] for r in rounds.ours):.1f}",
        f"{statistics.median(r['avg_ts'] for r in rounds.peer):.1f}",
        f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
        f"{statistics.median(r['avg_ts'] / r['limit_ts'] for r in rounds.ours):.0%}",
        f"{unplanned / 1e6:+.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--llama-bench", type=Path, required=True, help="the peer's llama-bench")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--prompt", type=int, default=512)
    parser.add_argument("--generate", type=int, default=128)
    parser.add_argument("--depth", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--repetitions", type=int, default=1, help="within one round")
    args = parser.parse_args()

    print(
        "| File | Work | Ours, tok/s | llama.cpp | Ratio (range) | Of limit | Private memory against plan |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    depth = f" at depth {args.depth}" if args.depth else ""
    for model in args.models:
        for name, prompt, generated in (("prefill", args.prompt, 0), ("decode", 0, args.generate)):
            if prompt + generated > 0:
                rounds = measure(args, model, prompt, generated)
                print(table_row(model, f"{name} {prompt + generated}{depth}", rounds), flush=True)


if __name__ == "__main__":
    main()
