#!/usr/bin/env python3
"""Time a whole process that loads a cached model and runs one token, against each llama-bench."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from against_peers import spread


def measure(command: list[str]) -> tuple[float, int]:
    """Seconds, and the peak resident bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--llama", type=Path, required=True, help="the folder of llama.cpp's programs")
    parser.add_argument("--ik", type=Path, required=True, help="the folder of ik_llama.cpp's")
    parser.add_argument("--cli", default="build/bin/quantscope-cli")
    parser.add_argument("--threads", required=True)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    common = ["-t", args.threads, "-ngl", "0", "-n", "1"]
    peer = ["-m", args.model, "-p", "0", "-r", "1", *common]
    commands = {
        "Quantscope": [args.cli, "run", args.model, "--raw", "-p", "", *common],
        "llama.cpp": [str(args.llama / "llama-bench"), *peer, "--no-warmup"],
        "ik_llama.cpp": [str(args.ik / "llama-bench"), *peer, "-w", "0"],
    }
    measure(commands["Quantscope"])
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(args.rounds)]
    print("| Engine | Seconds | Our time against it (range) | Peak resident |\n|---|--:|--:|--:|")
    for name in commands:
        seconds = statistics.median(each[name][0] for each in rounds)
        ratios = spread([each["Quantscope"][0] / each[name][0] for each in rounds])
        print(f"| {name} | {seconds:.2f} | {ratios} | {max(each[name][1] for each in rounds) / 1e9:.2f} GB |")


if __name__ == "__main__":
    main()
