#!/usr/bin/env python3
"""Time `compare` and llama-perplexity's two steps in alternation, and print the ratios as Markdown.

The peer first writes the reference's logits, then reads them once for each variant. Build it with
GGML_NATIVE=ON, and run nothing else meanwhile.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def seconds_of(command: list[object], cache: Path) -> float:
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), env=environment, capture_output=True, check=True)
    return time.perf_counter() - start


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--text", type=Path, default=Path("resources/sample-text.txt"))
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--chunks", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)


def commands_of(args: argparse.Namespace, ours: bool, folder: Path) -> list[list[object]]:
    flags = ["-t", args.threads, "-c", 512, "--chunks", args.chunks, "-ngl", 0]
    if ours:
        return [[args.cli, "compare", args.reference, *args.variants, "--text", args.text, *flags]]
    peer = [args.llama_perplexity, "-f", args.text, "--no-escape", "--no-warmup", *flags]
    peer += ["--kl-divergence-base", folder / "logits.bin"]
    return [[*peer, "-m", args.reference], *([*peer, "-m", one, "--kl-divergence"] for one in args.variants)]


def measure(args: argparse.Namespace, ours: bool) -> tuple[float, int]:
    """The seconds, and the bytes left on disk. The folder is new, so no result is found again."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds = sum(seconds_of(command, folder) for command in commands_of(args, ours, folder))
        return seconds, sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("variants", type=Path, nargs="+")
    parser.add_argument("--llama-perplexity", type=Path, required=True)
    add_run_flags(parser)
    args = parser.parse_args()

    ours: list[tuple[float, int]] = []
    peer: list[tuple[float, int]] = []
    engines = [ours, peer]
    for _ in range(args.rounds):
        for results in engines:
            results.append(measure(args, results is ours))
        engines.reverse()  # neither engine always runs first
    ratios = [theirs[0] / own[0] for own, theirs in zip(ours, peer, strict=True)]
    cells = [
        ", ".join(path.stem for path in (args.reference, *args.variants)),
        *(f"{statistics.median(seconds for seconds, _ in results):.1f} s" for results in (ours, peer)),
        f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
        f"{ours[0][1] / 1e3:.0f} kB",
        f"{peer[0][1] / 1e6:.0f} MB",
    ]
    print(
        "| Files | Ours | llama-perplexity | Ratio (range) | Our disk | Its disk |\n|---|--:|--:|--:|--:|--:|"
    )
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
