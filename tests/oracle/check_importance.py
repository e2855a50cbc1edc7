#!/usr/bin/env python3
"""Check `imatrix` against llama-imatrix on the same text and chunks, and that each reads the other's files.

Needs `pip install gguf numpy`, and llama.cpp's llama-imatrix and llama-quantize in one folder.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Matrix = dict[str, tuple[Numbers, Numbers]]


def run(*words: object) -> bytes:
    return subprocess.run(list(map(str, words)), capture_output=True, check=True).stdout


def read(path: Path) -> Matrix:
    """Each weight's squares and counts."""
    tensors = {tensor.name: np.array(tensor.data, np.float64) for tensor in gguf.GGUFReader(path).tensors}
    weights = [name.removesuffix(".in_sum2") for name in tensors if name.endswith(".in_sum2")]
    return {name: (tensors[f"{name}.in_sum2"].ravel(), tensors[f"{name}.counts"].ravel()) for name in weights}


def distance(ours: Numbers, theirs: Numbers) -> float:
    return float(np.abs(ours - theirs).sum() / theirs.sum()) if ours.shape == theirs.shape else np.inf


def fingerprint(values: Numbers) -> float:
    """As in calibrate_test.cpp."""
    return float(values @ (1 + np.arange(values.size) % 7))


def check_exchange(args: argparse.Namespace, model: Path, folder: Path, ours: Matrix) -> None:
    """Our file goes through llama-imatrix into both of its forms, and the values must come back."""
    for form in ("gguf", "dat"):
        copy = folder / f"copy.{form}"
        flags = ["--in-file", folder / "ours.gguf", "-o", copy, "--output-format", form]
        run(args.peer / "llama-imatrix", "-m", model, "-c", args.chunk_tokens, *flags)
        tensors = json.loads(run(args.cli, "stats", copy, "--json"))["tensors"]
        means = {tensor["name"]: tensor["mean"] for tensor in tensors}
        for name, (squares, counts) in ours.items():
            if counts.size == 1:
                mean = means[f"{name}.in_sum2"] / means[f"{name}.counts"]
                np.testing.assert_allclose(mean, squares.mean() / counts[0], rtol=1e-5, err_msg=name)
    flags = ["--allow-requantize", "--imatrix", folder / "ours.gguf"]
    run(args.peer / "llama-quantize", *flags, model, folder / "q.gguf", "Q4_0", 1)


def check(args: argparse.Namespace, model: Path, folder: Path) -> tuple[bool, Matrix]:
    flags = ["-c", args.chunk_tokens, "--chunks", args.chunks, "-t", args.threads]
    run(args.cli, "imatrix", model, folder / "ours.gguf", "--text", args.text, *flags)
    flags += ["-b", args.chunk_tokens, "--no-ppl", "--process-output"]
    run(args.peer / "llama-imatrix", "-m", model, "-f", args.text, "-o", folder / "theirs.gguf", *flags)
    ours, theirs = read(folder / "ours.gguf"), read(folder / "theirs.gguf")
    check_exchange(args, model, folder, ours)

    shared = sorted(ours.keys() & theirs.keys())
    errors = {name: max(map(distance, ours[name], theirs[name])) for name in shared}
    worst = max(errors, key=errors.__getitem__)
    lacking = sorted(theirs.keys() - ours.keys())
    passed = not lacking and errors[worst] <= args.tolerance
    print(
        f"{model.stem:28}{len(shared):4} shared, {len(ours) - len(shared)} more in ours;",
        f"median {np.median(list(errors.values())):.3%}, worst {errors[worst]:.3%} in {worst}",
        "" if passed else f"FAILED {' '.join(lacking)}",
        flush=True,
    )
    return passed, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, required=True, help="llama.cpp's folder of programs")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--text", type=Path, default=Path("LICENSE"))
    parser.add_argument("--chunk-tokens", type=int, default=64)
    parser.add_argument("--chunks", type=int, default=4)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--tolerance", type=float, default=0.02, help="of the summed absolute differences")
    parser.add_argument("--golden", type=Path, help="record fingerprints of the peer's first two layers here")
    args = parser.parse_args()

    failures = 0
    records = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            passed, theirs = check(args, model, Path(folder))
        failures += not passed
        for name, (squares, counts) in theirs.items():
            if not name.startswith("blk.") or int(name.split(".")[1]) < 2:
                records.append(f"{model.stem} {name} {fingerprint(squares):.6g} {fingerprint(counts):.6g}\n")
    if args.golden:
        args.golden.write_text("".join(records))
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
