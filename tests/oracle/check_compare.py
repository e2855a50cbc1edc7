#!/usr/bin/env python3
"""Check `compare`, `diff` and `blame` against llama-perplexity, gguf-py and NumPy.

Needs `pip install gguf numpy`, and llama.cpp's llama-perplexity and llama-quantize in one folder.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

CHUNK = 512
STEPS = ["peer", "f32", "numpy", "weights", "mix", "damage"]
DAMAGED = ["blk.4.ffn_gate.weight", "blk.17.attn_k.weight"]


class Checker:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args = args
        self.folder = folder
        self.failures = 0

    def expect(self, what: str, ours: float, theirs: float, low: float, high: float) -> None:
        """`low` and `high` bound ours / theirs - 1."""
        excess = ours / theirs - 1 if ours != theirs else 0
        passed = low <= excess <= high
        self.failures += not passed
        print(f"{what:44}{ours:12.6g}{theirs:12.6g}{excess:+10.3%}{'' if passed else ' FAILED'}", flush=True)

    def cli(self, *words: object, stdin: bytes = b"") -> Any:
        command = [str(word) for word in (self.args.cli.resolve(), *words, "--json")]
        return json.loads(subprocess.run(command, input=stdin, capture_output=True, check=True).stdout)

    def compare(self, variant: Path, chunks: int) -> Any:
        flags = ["--text", self.args.text, "--chunks", chunks, "--no-speed", "-ngl", 0]
        return self.cli("compare", self.args.reference, variant, *flags)

    def perplexity_log(self, model: Path, *flags: str) -> str:
        command = [self.args.peer / "llama-perplexity", "-m", model, "-f", self.args.text, "--no-escape"]
        command += ["-c", CHUNK, "--chunks", self.args.chunks, "-ngl", 0, *flags]
        command += ["--kl-divergence-base", self.folder / "logits.bin"]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
        return result.stdout + result.stderr

    def against_peer(self, name: str, ours: Any, model: Path, low: float, high: float) -> None:
        if not (self.folder / "logits.bin").exists():
            theirs = figure(self.perplexity_log(self.args.reference), r"Final estimate: PPL =")
            own = self.compare(self.args.variants[0], self.args.chunks)["reference"]["perplexity"]
            self.expect("reference: perplexity", own, theirs, -0.01, 0.01)
        log = self.perplexity_log(model, "--kl-divergence")
        self.expect(f"{name}: perplexity", ours["perplexity"], figure(log, r"Mean PPL\(Q\) +:"), -0.01, 0.01)
        self.expect(f"{name}: divergence", ours["kld_mean"], figure(log, r"Mean +KLD:"), low, high)

    def peer(self, variant: Path) -> None:
        ours = self.compare(variant, self.args.chunks)["variants"][0]
        self.against_peer(variant.stem, ours, variant, -1, 0.1)

    def f32(self, variant: Path) -> None:
        """With float weights neither engine rounds its activations to bytes."""
        floats = self.folder / "f32.gguf"
        command = [self.args.peer / "llama-quantize", "--allow-requantize", variant, floats, "F32"]
        subprocess.run(command, capture_output=True, check=True)
        ours = self.compare(floats, self.args.chunks)["variants"][0]
        self.against_peer(f"{variant.stem} as F32", ours, floats, -0.03, 0.03)
        floats.unlink()

    def mix(self, variant: Path) -> None:
        path = self.folder / "mix.gguf"
        flags = ["--text", self.args.text, "-ngl", 0, "--save", path]
        predicted = self.cli("blame", self.args.reference, variant, *flags)["mix"]
        saved = self.compare(path, predicted["settings"]["chunks"])["variants"][0]
        self.expect(
            f"{variant.stem} mix: in memory and saved", predicted["kld_mean"], saved["kld_mean"], 0, 0
        )
        ours = self.compare(path, self.args.chunks)["variants"][0]
        self.against_peer(f"{variant.stem} mix", ours, path, -1, 0.1)

    def damage(self, variant: Path) -> None:
        """Zeroes every fourth row of one tensor."""
        for name in DAMAGED:
            path = shutil.copy(variant, self.folder / "damaged.gguf")
            tensor = next(one for one in gguf.GGUFReader(path, "r+").tensors if one.name == name)
            tensor.data[::4] = 0
            ranked = self.cli("blame", self.args.reference, path, "--text", self.args.text)["tensors"]
            rank = [one["name"] for one in ranked].index(name) + 1
            lead = ranked[0]["effect"] / ranked[1]["effect"]
            self.expect(f"{name}: rank (first leads {lead:.1f}x)", rank, 1, 0, 0)

    def log_probabilities(self, model: Path, tokens: list[int]) -> Numbers:
        out = self.folder / "logits.npy"
        self.cli("logits", model, "--tokens", ",".join(map(str, tokens[:-1])), "--npy", out, "-ngl", 0)
        logits = np.load(out)[CHUNK // 2 :].astype(np.float64)
        logits -= logits.max(axis=1, keepdims=True)
        result: Numbers = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return result

    def numpy(self, variant: Path) -> None:
        bos = gguf.GGUFReader(variant).get_field("tokenizer.ggml.add_bos_token")
        flags = ["--bos"] if bos is None or bos.contents() else []
        tokens = self.cli("tokenize", variant, *flags, stdin=self.args.text.read_bytes())[:CHUNK]
        p, q = (self.log_probabilities(model, tokens) for model in (self.args.reference, variant))
        divergences = (np.exp(p) * (p - q)).sum(axis=1)
        expected = {
            "perplexity": np.exp(-q[np.arange(len(q)), tokens[CHUNK // 2 + 1 :]].mean()),
            "kld_mean": divergences.mean(),
            "kld_error": divergences.std(ddof=1) / np.sqrt(len(divergences)),
            "kld_median": np.median(divergences),
            "kld_p99": np.quantile(divergences, 0.99),
            "same_top": (p.argmax(axis=1) == q.argmax(axis=1)).mean(),
        }
        ours = self.compare(variant, 1)["variants"][0]
        for key, value in expected.items():
            self.expect(f"{variant.stem}: {key}", ours[key], float(value), -1e-4, 1e-4)

    def weights(self, variant: Path) -> None:
        ours = {
            tensor["name"]: tensor for tensor in self.cli("diff", self.args.reference, variant)["tensors"]
        }
        others = {tensor.name: tensor for tensor in gguf.GGUFReader(variant).tensors}
        worst: dict[str, tuple[float, float, float]] = {}
        for tensor in gguf.GGUFReader(self.args.reference).tensors:
            a, b = (
                gguf.dequantize(one.data, one.tensor_type).astype(np.float64).ravel()
                for one in (tensor, others[tensor.name])
            )
            expected = {
                "rmse": np.sqrt(np.mean((b - a) ** 2)),
                "relative": np.linalg.norm(b - a) / np.linalg.norm(a),
                "max_error": np.abs(b - a).max(),
                "cosine": a @ b / np.linalg.norm(a) / np.linalg.norm(b),
            }
            for key, value in expected.items():
                own = ours[tensor.name][key]
                found = (abs(own - value) / max(value, 1e-30), own, float(value))
                worst[key] = max(worst.get(key, found), found)
        for key, (_, own, value) in worst.items():
            self.expect(f"{variant.stem}: {key}, worst tensor", own, value, -1e-9, 1e-9)


def figure(log: str, label: str) -> float:
    match = re.search(label + r" +([-0-9.e]+)", log)
    if not match:
        sys.exit(f"llama-perplexity printed no '{label}':\n{log[-2000:]}")
    return float(match[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("variants", type=Path, nargs="+")
    parser.add_argument("--peer", type=Path, required=True, help="the folder of llama.cpp's programs")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--text", type=Path, default=Path("resources/sample-text.txt"))
    parser.add_argument("--chunks", type=int, default=8)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    args = parser.parse_args()

    print(f"{'':44}{'Ours':>12}{'Expected':>12}")
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(args, Path(folder))
        for step in args.steps:
            for variant in args.variants:
                getattr(checker, step)(variant)
    return 1 if checker.failures else 0


if __name__ == "__main__":
    sys.exit(main())
