#!/usr/bin/env python3
"""Time opening and whole-model statistics against gguf-py with NumPy, and print the ratios as Markdown.

Ours is a whole process, from its start to the last line printed. The peer is timed inside this one, so it
pays for neither Python's start nor its imports, and its statistics leave out opening. Run nothing else.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def numpy_statistics(reader: Any) -> None:
    """In float32 and without kurtosis or counts of zeros and NaN, so less than ours does."""
    for tensor in reader.tensors:
        values = gguf.dequantize(tensor.data, tensor.tensor_type).ravel()
        np.histogram(values, 64, (values.min(), values.max()))
        values.std(mean=values.mean(keepdims=True))


def compare(command: list[str], peer: Callable[[], object], rounds: int) -> list[str]:
    def run() -> None:
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    run()  # brings the file into the page cache
    pairs = [(seconds_for(run), seconds_for(peer)) for _ in range(rounds)]
    ratios = [theirs / ours for ours, theirs in pairs]
    return [
        f"{statistics.median(ours for ours, _ in pairs):.3f} s",
        f"{statistics.median(theirs for _, theirs in pairs):.2f} s",
        f"{statistics.median(ratios):.0f}x ({min(ratios):.0f} to {max(ratios):.0f})",
    ]


def print_rows(cli: Path, model: Path, rounds: int) -> None:
    reader = gguf.GGUFReader(model)
    works: list[tuple[str, list[str], Callable[[], object]]] = [
        ("Open", ["inspect"], lambda: gguf.GGUFReader(model)),
        ("Statistics", ["stats", "--fresh"], lambda: numpy_statistics(reader)),
    ]
    for name, arguments, peer in works:
        cells = compare([str(cli), *arguments, str(model)], peer, rounds)
        print(f"| {model.stem} | {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    print("| File | Work | Ours | gguf-py with NumPy | Ratio (range) |\n|---|---|--:|--:|--:|")
    for model in args.models:
        print_rows(args.cli, model, args.rounds)


if __name__ == "__main__":
    main()
