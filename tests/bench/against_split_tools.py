#!/usr/bin/env python3
"""Time split, merge, pack and join against llama-gguf-split and coreutils, and print the ratios as Markdown.

Ours returns when its files are on the disk. The peers return once theirs are in the page cache, so each is
timed to its exit and again to the end of a sync of what it wrote. Inputs are cached. Run nothing else.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# What pack does: a digest of the source, of each segment, and of the segments joined.
PEER_PACK = """sha256sum < "$MODEL" > out/whole && split -b 239992832 "$MODEL" out/part &&
    (cd out && sha256sum part* > sums) && cat out/part* | sha256sum | cmp - out/whole"""
PEER_JOIN = """(cd peer-pack && sha256sum --quiet -c sums) && cat peer-pack/part* > out/m.gguf &&
    sha256sum < out/m.gguf | cmp - peer-pack/whole"""
# Ours and the peer's. What a work wrote last stays in our-WORK and peer-WORK, for the next to read.
WORKS = {
    "split": (
        '"$CLI" split "$MODEL" out/m --max-size 300M',
        '"$PEER" --split --split-max-size 300M "$MODEL" out/m',
    ),
    "merge": (
        '"$CLI" merge peer-split/m-00001-* out/m.gguf',
        '"$PEER" --merge peer-split/m-00001-* out/m.gguf',
    ),
    "pack": ('"$CLI" pack "$MODEL" out --alone', PEER_PACK),
    "join": ('"$CLI" join our-pack/manifest.json out/m.gguf', PEER_JOIN),
}


class Times(NamedTuple):
    to_exit: float
    on_disk: float
    processor: float


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Bench:
    folder: Path
    variables: dict[str, str]

    def shell(self, script: str) -> None:
        subprocess.run(
            ["sh", "-c", script], cwd=self.folder, env=self.variables, capture_output=True, check=True
        )

    def run(self, script: str, kept_as: str) -> Times:
        """Times a script that writes into out/, which then gets another name."""
        self.shell(f"rm -rf {kept_as} && mkdir out && sync --file-system out")
        start, used = time.perf_counter(), processor_seconds()
        self.shell(script)
        exited = time.perf_counter()
        self.shell(f"find out -exec sync {{}} + && mv out {kept_as}")
        return Times(exited - start, time.perf_counter() - start, processor_seconds() - used)


def print_row(bench: Bench, name: str, rounds: int) -> None:
    our_script, peer_script = WORKS[name]
    pairs = [
        (bench.run(our_script, f"our-{name}"), bench.run(peer_script, f"peer-{name}")) for _ in range(rounds)
    ]
    cells = [
        f"{statistics.median(times.on_disk for times in side):.1f} s" for side in zip(*pairs, strict=True)
    ]
    for field in range(len(Times._fields)):
        ratios = [peer[field] / ours[field] for ours, peer in pairs]
        cells.append(f"{statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})")
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def print_opening(bench: Bench) -> None:
    scripts = ['"$CLI" inspect our-pack/manifest.json', '"$CLI" inspect "$MODEL"']
    times = [[bench.run(script, "nothing").to_exit for script in scripts] for _ in range(5)]
    manifest, plain = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"\n`inspect` takes {manifest:.0f} ms on the manifest and {plain:.0f} ms on the file.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="with no tensor above 300 MB, on the disk to write to")
    parser.add_argument("--peer", type=Path, required=True, help="llama-gguf-split")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    paths = {"MODEL": args.model, "PEER": args.peer, "CLI": args.cli}

    print("| Work | Ours | Peer, on disk | Ratio at exit | Ratio on disk | Ratio of processor time |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=args.model.parent) as folder:
        bench = Bench(Path(folder), os.environ | {name: str(path.resolve()) for name, path in paths.items()})
        bench.shell('cat "$MODEL" > /dev/null')
        for name in WORKS:
            if name == "join":
                bench.shell("cat our-pack/* > /dev/null")  # the peer's segments are cached too
            print_row(bench, name, args.rounds)
        print_opening(bench)


if __name__ == "__main__":
    main()
