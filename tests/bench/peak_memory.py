#!/usr/bin/env python3
"""Compare the CLI's peak resident memory with its budget, with warmed weights and a full cache.

Flags that this script does not know, such as -ngl, --device and --kv, go to the CLI. Prints Markdown, and
exits with 1 if a model is off by more than 5% and by more than 40 MB.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

REPLY_TOKENS = 8


def run(command: list[str], text: str = "") -> tuple[Any, int]:
    """The command's JSON, and its peak resident bytes."""
    with subprocess.Popen([*command, "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(text.encode())
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[1]} failed on {command[2]}")
    return json.loads(output), usage.ru_maxrss * 1024


def prompt_of(cli: str, model: str, tokens: int) -> str:
    """Text of nearly that many tokens."""
    word, words = " the", 64
    sample, _ = run([cli, "tokenize", model], word * words)
    return word * (tokens * words // len(sample))


def measure(cli: str, model: str, context: int, flags: list[str]) -> tuple[int, int]:
    """Planned and peak bytes."""
    settings = [model, "-c", str(context), "--warm", *flags]
    budget, _ = run([cli, "budget", *settings, "--no-speed"])
    prompt = prompt_of(cli, model, context - REPLY_TOKENS)
    _, peak = run([cli, "run", *settings, "--raw", "-p", prompt, "-n", str(REPLY_TOKENS), "--seed", "1"])
    planned: int = budget["ram"]["total"]
    # A software device's memory is the process's own, whereas a GPU's belongs to its driver.
    devices, _ = run([cli, "devices"])
    if any(each["index"] == budget["device"] and each["type"] == "software" for each in devices):
        planned += budget["vram"]["total"]
    return planned, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--models", type=Path, nargs="+", required=True)
    parser.add_argument("--cli", default="build/bin/quantscope-cli")
    parser.add_argument("--context", type=int, default=1024)
    args, flags = parser.parse_known_args()

    print("| File | Settings | Planned, MB | Peak, MB | Difference |")
    print("|---|---|--:|--:|--:|")
    settings = " ".join(["-c", str(args.context), *flags])
    within = True
    for model in args.models:
        planned, peak = measure(args.cli, str(model), args.context, flags)
        within &= abs(peak - planned) <= max(0.05 * planned, 40e6)
        figures = f"{planned / 1e6:.0f} | {peak / 1e6:.0f} | {(peak - planned) / 1e6:+.0f} MB"
        print(f"| {model.stem} | `{settings}` | {figures} |", flush=True)
    sys.exit(0 if within else 1)


if __name__ == "__main__":
    main()
