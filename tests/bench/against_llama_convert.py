#!/usr/bin/env python3
"""Time `convert` and llama.cpp's convert_hf_to_gguf.py in alternation, and print Markdown.

Both are whole processes that write F16 from a warm page cache. Our time includes the wait for the disk, and
the peer's does not. Run nothing else, and use a Python that has the peer's requirements.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLE_SECONDS = 0.005


def measure(command: list[object], output: Path) -> tuple[float, int]:
    """The seconds, and the most bytes of private memory that a sample saw."""
    output.unlink(missing_ok=True)
    os.sync()
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen(
        [*map(str, command), output], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = max(peak, int(found[1]) * 1024)
            time.sleep(SAMPLE_SECONDS)
    if process.returncode != 0:
        sys.exit(f"This failed: {process.args!r}")
    return time.perf_counter() - start, peak


def print_row(args: argparse.Namespace, folder: Path, output: Path) -> None:
    ours = [args.cli, "convert", folder]
    peer = [sys.executable, args.llama / "convert_hf_to_gguf.py", folder, "--outtype", "f16", "--outfile"]
    measure(ours, output)  # brings the weights into the page cache
    rounds = [(measure(ours, output), measure(peer, output)) for _ in range(args.rounds)]
    ratios = [theirs[0] / own[0] for own, theirs in rounds]
    engines = list(zip(*rounds, strict=True))
    cells = [
        folder.name,
        *(f"{statistics.median(seconds for seconds, _ in runs):.2f} s" for runs in engines),
        f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})",
        *(f"{max(peak for _, peak in runs) / 1e6:.0f} MB" for runs in engines),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama", type=Path, help="a folder with llama.cpp's source")
    parser.add_argument("folders", type=Path, nargs="+", help="Hugging Face checkpoints")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    print("| Checkpoint | Ours | llama.cpp | Ratio (range) | Our private memory | llama.cpp's |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for folder in args.folders:
            print_row(args, folder, Path(scratch) / "out.gguf")


if __name__ == "__main__":
    main()
