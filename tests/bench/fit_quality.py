#!/usr/bin/env python3
"""Fit a model to the sizes of llama-quantize's recipes, and print both divergences as Markdown.

Each side makes its own importance matrix from the calibration text. The scored texts must be other ones.
Each fit must also run in llama-bench.
"""

import argparse
import json
import math
import resource
import tempfile
from collections.abc import Sequence
from pathlib import Path

from against_llama_quantize import peer_file, print_row, run

Estimate = tuple[float, float]  # a mean and its standard error


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fit(args: argparse.Namespace, size: int, path: Path) -> None:
    start = processor_seconds()
    flags = ["--size", size, "--text", args.calibration, "-t", args.threads, "-ngl", 0]
    run(args.cli, "quantize", args.model, path, *flags)
    print(
        f"{path.stem}: {path.stat().st_size:,} of {size:,} bytes, in {processor_seconds() - start:.0f} core-s"
    )
    assert path.stat().st_size <= size
    run(args.peer / "llama-bench", "-m", path, "-p", 16, "-n", 2, "-r", 1, "-t", args.threads)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    means, errors = zip(*estimates, strict=True)
    return sum(means) / len(means), math.hypot(*errors) / len(errors)


def print_pairs(label: str, recipes: list[str], estimates: list[Estimate]) -> None:
    for recipe, own, theirs in zip(recipes, estimates[::2], estimates[1::2], strict=True):
        cells = (f"{mean:.4f} ± {error:.4f}" for mean, error in (own, theirs))
        print_row(label, recipe, *cells, f"{1 - own[0] / theirs[0]:.0%}")


def measure(args: argparse.Namespace, folder: Path) -> None:
    if not args.imatrix:
        args.imatrix = folder / "imatrix.gguf"
        flags = ["-f", args.calibration, "-o", args.imatrix, "-t", args.threads, "--no-ppl"]
        run(args.peer / "llama-imatrix", "-m", args.model, *flags)
    files: list[Path] = []
    for recipe in args.recipes:
        files += [folder / f"fit-{recipe}.gguf", peer_file(args, recipe, folder)]
        fit(args, files[-1].stat().st_size, files[-2])

    print("\n| Text | Size of | Fit | llama-quantize | Less by |\n|---|---|--:|--:|--:|")
    flags = ["--chunks", args.chunks, "-t", args.threads, "-ngl", 0, "--no-speed", "--json"]
    by_text: list[list[Estimate]] = []
    for text in args.texts:
        scores = json.loads(run(args.cli, "compare", args.model, *files, "--text", text, *flags).stdout)
        by_text.append([(one["kld_mean"], one["kld_error"]) for one in scores["variants"]])
        print_pairs(text.name, args.recipes, by_text[-1])
    print_pairs("Mean", args.recipes, [mean_of(column) for column in zip(*by_text, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, required=True, help="the folder of llama.cpp's programs")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--recipes", nargs="+", default=["Q4_K_M", "IQ3_M"])
    parser.add_argument("--calibration", type=Path, default=Path("resources/sample-text.txt"))
    parser.add_argument("--imatrix", type=Path, help="llama-imatrix's matrix of that text, if you have it")
    parser.add_argument("--peer-files", type=Path, help="a folder that keeps the peer's results between runs")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--chunks", type=int, default=4, help="of 512 tokens, from each text")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(args, Path(folder))


if __name__ == "__main__":
    main()
