#!/usr/bin/env python3
"""Compare `quantize` with llama-quantize, and print Markdown.

speed       times whole commands in alternation. Build the peer with GGML_NATIVE=ON, and run nothing else.
weights     compares weight errors, which the matrix weighs if there is one.
divergence  compares KL divergence from the model, on a text that the matrix should not be made from.
runs        runs each of our files in llama-perplexity.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import gguf
import numpy as np

ROW_STEP = 3  # gguf-py decodes slowly, so errors are summed over every third row


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", check=True
    )


def quantize(args: argparse.Namespace, ours: bool, recipe: str, path: Path) -> float:
    """Returns the seconds. Ours include the wait for the disk; the peer's is spent outside them."""
    matrix = ["--imatrix", args.imatrix] if args.imatrix else []
    path.unlink(missing_ok=True)
    os.sync()
    start = time.perf_counter()
    if ours:
        run(args.cli, "quantize", args.model, path, recipe, "-t", args.threads, *matrix)
    else:
        run(args.peer / "llama-quantize", *matrix, args.model, path, recipe, args.threads)
    return time.perf_counter() - start


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def speed(args: argparse.Namespace, folder: Path) -> None:
    print("| Recipe | Ours | llama-quantize | Ratio (range) |\n|---|--:|--:|--:|")
    for recipe in args.recipes:
        seconds: dict[bool, list[float]] = {True: [], False: []}
        for turn in range(args.rounds):
            for ours in (True, False) if turn % 2 == 0 else (False, True):
                seconds[ours].append(quantize(args, ours, recipe, folder / "out.gguf"))
        ratios = [theirs / own for own, theirs in zip(seconds[True], seconds[False], strict=True)]
        print_row(
            recipe,
            *(f"{statistics.median(seconds[ours]):.2f} s" for ours in (True, False)),
            f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})",
        )


def tensors_of(path: Path) -> dict[str, gguf.ReaderTensor]:
    return {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}


def sampled_rows(tensor: gguf.ReaderTensor) -> np.ndarray:
    rows = np.ascontiguousarray(tensor.data[..., ::ROW_STEP, :])
    return np.asarray(gguf.dequantize(rows, tensor.tensor_type), np.float32)


def error_ratios(source: Path, files: list[Path], matrix: dict[str, gguf.ReaderTensor]) -> dict[str, float]:
    """For each type, the first file's RMS error over the second's. The matrix weighs the columns."""
    variants = [tensors_of(path) for path in files]
    sums: list[Counter[str]] = [Counter(), Counter()]
    for name, tensor in tensors_of(source).items():
        kind = variants[0][name].tensor_type
        assert kind == variants[1][name].tensor_type, name
        if kind == tensor.tensor_type:
            continue
        exact = sampled_rows(tensor)
        importance = np.ones(1)
        if f"{name}.in_sum2" in matrix:
            importance = matrix[f"{name}.in_sum2"].data.reshape(*exact.shape[:-2], 1, -1)
            importance = importance / importance.mean()
        for variant, total in zip(variants, sums, strict=True):
            total[kind.name] += (importance * np.square(sampled_rows(variant[name]) - exact)).sum(
                dtype=np.float64
            )
    return {kind: math.sqrt(sums[0][kind] / sums[1][kind]) for kind in sums[0]}


def peer_file(args: argparse.Namespace, recipe: str, folder: Path) -> Path:
    stem = re.sub(r"-B?F16$", "", args.model.stem)
    path: Path = (args.peer_files or folder) / f"{stem}-{recipe}{'-imatrix' if args.imatrix else ''}.gguf"
    if not path.exists():
        aside = path.with_suffix(f".{os.getpid()}")
        quantize(args, False, recipe, aside)
        aside.rename(path)
    return path


def weights(args: argparse.Namespace, folder: Path) -> None:
    print("| Recipe | Weight error, ours over theirs |\n|---|---|")
    matrix = tensors_of(args.imatrix) if args.imatrix else {}
    for recipe in args.recipes:
        pair = [folder / "ours.gguf", peer_file(args, recipe, folder)]
        quantize(args, True, recipe, pair[0])
        ratios = error_ratios(args.model, pair, matrix)
        print_row(recipe, ", ".join(f"{kind} {ratio:.3f}" for kind, ratio in sorted(ratios.items())))


def divergence(args: argparse.Namespace, folder: Path) -> None:
    print("| Recipe | Our KL divergence | Theirs | Ratio |\n|---|--:|--:|--:|")
    flags = ["--text", args.text, "--chunks", args.chunks, "-t", args.threads, "-ngl", 0]
    # One comparison takes seven variants, and runs the reference once for them all.
    for first in range(0, len(args.recipes), 3):
        recipes = args.recipes[first : first + 3]
        files = []
        for index, recipe in enumerate(recipes):
            files += [folder / f"ours-{index}.gguf", peer_file(args, recipe, folder)]
            quantize(args, True, recipe, files[-2])
        done = run(args.cli, "compare", args.model, *files, *flags, "--no-speed", "--json")
        variants = json.loads(done.stdout)["variants"]
        for recipe, own, theirs in zip(recipes, variants[::2], variants[1::2], strict=True):
            print_row(
                recipe,
                *(f"{one['kld_mean']:#.3g} ± {one['kld_error']:#.2g}" for one in (own, theirs)),
                f"{own['kld_mean'] / theirs['kld_mean']:.2f}",
            )


def peer_perplexity(args: argparse.Namespace, path: str) -> str:
    flags = ["-f", args.text, "-c", 64, "-b", 64, "--chunks", 1, "-t", args.threads, "--no-warmup"]
    # llama-perplexity sometimes exits before its last lines are printed.
    for _ in range(5):
        done = run(args.peer / "llama-perplexity", "-m", path, *flags)
        if found := re.search(r"\[1\]([^,]+),", done.stdout):
            return found[1]
    raise RuntimeError(done.stderr)


def runs(args: argparse.Namespace, folder: Path) -> None:
    print("| Recipe | Perplexity in llama.cpp, on 64 tokens |\n|---|--:|")
    matrix = ["--imatrix", args.imatrix] if args.imatrix else []
    done = run(args.cli, "quantize", args.model, folder, *args.recipes, "-t", args.threads, *matrix, "--json")
    for output in json.loads(done.stdout)["outputs"]:
        print_row(output["recipe"], peer_perplexity(args, output["path"]))


def main() -> None:
    modes = {mode.__name__: mode for mode in (speed, weights, divergence, runs)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("model", type=Path)
    parser.add_argument("recipes", nargs="+")
    parser.add_argument("--peer", type=Path, required=True, help="the folder of llama.cpp's programs")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--imatrix", type=Path, help="in the GGUF form")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--text", type=Path, default=Path("LICENSE"))
    parser.add_argument("--chunks", type=int, default=8)
    parser.add_argument("--peer-files", type=Path, help="a folder that keeps the peer's results between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        modes[args.mode](args, Path(folder))


if __name__ == "__main__":
    main()
