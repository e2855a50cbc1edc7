#!/usr/bin/env python3
"""Check every figure of `quantscope-cli stats` against gguf-py's decoding and NumPy in float64."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-9
EXACT = ("min", "max", "zeros", "nan", "inf", "histogram")


def decoded(tensor: Any) -> NDArray[np.float64]:
    plain = tensor.data.dtype != np.uint8
    values = tensor.data if plain else gguf.dequantize(tensor.data, tensor.tensor_type)
    return np.asarray(values, dtype=np.float64).ravel()


def expected_figures(values: NDArray[np.float64], bins: int) -> dict[str, Any]:
    finite = values[np.isfinite(values)]
    figures: dict[str, Any] = {
        "zeros": int((values == 0).sum()),
        "nan": int(np.isnan(values).sum()),
        "inf": int(np.isinf(values).sum()),
    }
    if finite.size:
        figures |= {"min": finite.min(), "max": finite.max(), "mean": finite.mean()}
        figures["histogram"] = np.histogram(finite, bins)[0].tolist()
    if finite.size and finite.min() < finite.max():
        squares = (finite - finite.mean()) ** 2
        figures |= {"std": finite.std(), "kurtosis": (squares**2).mean() / squares.mean() ** 2 - 3}
    return figures


def relative_errors(ours: dict[str, Any], expected: dict[str, Any]) -> dict[str, float]:
    """A mean may be near 0, so it is judged against the spread too; a kurtosis, before 3 is taken off."""
    errors = {key: float(ours[key] != expected[key]) for key in EXACT if key in expected}
    if "std" in expected:
        spread = expected["std"]
        sizes = {"mean": abs(expected["mean"]) + spread, "std": spread, "kurtosis": expected["kurtosis"] + 3}
        errors |= {key: abs(ours[key] - expected[key]) / size for key, size in sizes.items()}
    return errors


def check(cli: Path, model: Path) -> bool:
    output = subprocess.run([cli, "stats", model, "--fresh", "--json"], capture_output=True, check=True)
    measured = {entry["name"]: entry for entry in json.loads(output.stdout)["tensors"]}
    tensors = gguf.GGUFReader(model).tensors
    worst = 0.0
    for tensor in tensors:
        ours = measured[tensor.name]
        errors = relative_errors(ours, expected_figures(decoded(tensor), len(ours["histogram"])))
        if wrong := [key for key, error in errors.items() if not error <= TOLERANCE]:
            print(f"{model.name}: {tensor.name} differs in {', '.join(wrong)}")
        worst = float(np.max([worst, *errors.values()]))
    print(f"{model.name}: {len(tensors)} tensors, largest relative error {worst:.1e}")
    return worst <= TOLERANCE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    args = parser.parse_args()
    passed = [check(args.cli, model) for model in args.models]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
