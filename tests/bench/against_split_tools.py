#!/usr/bin/env python3
"""Time split, merge, pack and join against llama-gguf-split and coreutils, and print the ratios as Markdown.

Ours returns when its files are on the disk. The peers return once theirs are in the page cache, so each is
timed to its exit and again to the end of a sync of what it wrote. The source is cached. Run nothing else.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# What pack does: a digest of the source, of each segment, and of the segments joined.
PEER_PACK = """sha256sum < "$MODEL" > out/whole && split -b 239992832 "$MODEL" out/part &&
    (cd out && sha256sum part* > sums) && cat out/part* | sha256sum | cmp - out/whole"""
PEER_JOIN = """(cd parts && sha256sum --quiet -c sums) && cat parts/part* > out/m.gguf &&
    sha256sum < out/m.gguf | cmp - parts/whole"""
OUR_SPLIT = '"$CLI" split "$MODEL" out/m --max-size 300M'
OUR_PACK = '"$CLI" pack "$MODEL" out --alone'
WORKS = {
    "split": (OUR_SPLIT, '"$PEER" --split --split-max-size 300M "$MODEL" out/m'),
    "merge": (
        '"$CLI" merge shards/m-00001-* out/m.gguf',
        '"$PEER" --merge shards/m-00001-* out/m.gguf',
    ),
    "pack": (OUR_PACK, PEER_PACK),
    "join": ('"$CLI" join package/manifest.json out/m.gguf', PEER_JOIN),
}


@dataclass
class Bench:
    folder: Path
    variables: dict[str, str]

    def run(self, script: str) -> tuple[float, float]:
        """Seconds to the exit, and until all in an emptied out/ is on the disk."""
        out = self.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        subprocess.run(["sync", "--file-system", out], check=True)
        start = time.perf_counter()
        subprocess.run(
            ["sh", "-c", script], cwd=self.folder, env=self.variables, capture_output=True, check=True
        )
        exited = time.perf_counter()
        subprocess.run(["sync", out, *out.iterdir()], check=True)
        return exited - start, time.perf_counter() - start

    def keep(self, script: str, name: str) -> None:
        """Makes an input, and brings it into the page cache."""
        self.run(f"{script} && cat out/* > /dev/null")
        (self.folder / "out").rename(self.folder / name)


def ratio_text(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"


def print_row(bench: Bench, name: str, rounds: int) -> None:
    ours, theirs = WORKS[name]
    times = [(bench.run(ours)[0], *bench.run(theirs)) for _ in range(rounds)]
    cells = [f"{statistics.median(column):.2f} s" for column in zip(*times, strict=True)]
    cells += [ratio_text([row[column] / row[0] for row in times]) for column in (1, 2)]
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def print_opening(bench: Bench) -> None:
    scripts = ['"$CLI" inspect package/manifest.json', '"$CLI" inspect "$MODEL"']
    times = [[bench.run(script)[0] for script in scripts] for _ in range(9)]
    manifest, plain = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"\n`inspect` takes {manifest:.0f} ms on the manifest and {plain:.0f} ms on the file.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="with no tensor above 300 MB")
    parser.add_argument("--peer", type=Path, required=True, help="llama-gguf-split")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--works", nargs="+", choices=list(WORKS), default=list(WORKS))
    args = parser.parse_args()
    paths = {"MODEL": args.model, "PEER": args.peer, "CLI": args.cli}

    with tempfile.TemporaryDirectory(dir=args.model.parent) as folder:
        bench = Bench(Path(folder), os.environ | {name: str(path.resolve()) for name, path in paths.items()})
        if "merge" in args.works:
            bench.keep(OUR_SPLIT, "shards")
        if "join" in args.works:
            bench.keep(OUR_PACK, "package")
            bench.keep(PEER_PACK, "parts")
        print("| Work | Ours | Peer, to exit | Peer, on disk | Ratio to exit | Ratio on disk |")
        print("|---|--:|--:|--:|--:|--:|")
        for name in args.works:
            print_row(bench, name, args.rounds)
        if "join" in args.works:
            print_opening(bench)


if __name__ == "__main__":
    main()
