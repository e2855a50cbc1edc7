#!/usr/bin/env python3
"""Time `imatrix` and llama-imatrix in alternation, and print the ratio as Markdown.

The peer is told to skip its perplexity. Build it with GGML_NATIVE=ON, and run nothing else
meanwhile.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from against_llama_perplexity import add_run_flags, seconds_of


def measure(args: argparse.Namespace, ours: bool) -> float:
    with tempfile.TemporaryDirectory() as name:
        output = Path(name) / "matrix.gguf"
        own = [args.cli, "imatrix", args.model, output, "--text", args.text]
        peer = [args.llama_imatrix, "-m", args.model, "-o", output, "-f", args.text, "--no-ppl"]
        flags = ["-t", args.threads, "-c", 512, "--chunks", args.chunks]
        return seconds_of([*(own if ours else peer), *flags], Path(name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--llama-imatrix", type=Path, required=True)
    add_run_flags(parser)
    args = parser.parse_args()

    seconds: dict[bool, list[float]] = {True: [], False: []}
    for turn in range(args.rounds):
        for ours in (turn % 2 == 0, turn % 2 == 1):
            seconds[ours].append(measure(args, ours))
    ratios = [peer / own for own, peer in zip(seconds[True], seconds[False], strict=True)]
    cells = [
        args.model.stem,
        str(512 * args.chunks),
        *(f"{statistics.median(seconds[ours]):.1f} s" for ours in (True, False)),
        f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
    ]
    print("| Model | Tokens | Ours | llama-imatrix | Ratio (range) |\n|---|--:|--:|--:|--:|")
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
