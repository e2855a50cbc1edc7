#!/usr/bin/env python3
"""Time whole replies on real weights with and without drafts, in alternation, and print Markdown."""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

from against_peers import run, spread

CODE = '''def read_scores(path):
    scores = {}
    with open(path) as file:
        for line in file:
            name, value = line.strip().split(",")
            scores[name] = scores.get(name, 0) + int(value)
    return scores


def best_player(scores):
    """Return the name with the highest total, or None if there are no scores."""
    if not scores:
        return None
    return max(scores, key=scores.get)
'''
NOTICE = (
    "The library will be closed from Monday until the end of the month while the roof is repaired. Books "
    "that are due during that time may be kept until we open again, and no fines will be charged. The "
    "reading group will meet in the school hall instead, at the usual hour. Please call the front desk if "
    "you need a book urgently, and we will try to find a copy at another branch."
)
PROMPTS = {
    "Edit code": f"```python\n{CODE}```\nRename best_player to winner. Reply with only the whole new code.",
    "Quote": f"Repeat this notice word for word:\n\n{NOTICE}",
    "Story": "Write a short story about a lighthouse keeper who finds a map.",
    "Explain": "Explain to a child why the sea is salty.",
}


def reply(args: argparse.Namespace, model: Path, prompt: str, flags: list[str]) -> dict[str, Any]:
    settings = ("-ngl", 0, "-t", args.threads, "-n", args.tokens, "--temp", args.temp, "--seed", 1)
    result: dict[str, Any] = json.loads(
        run(args.cli, "run", model, "-p", prompt, *settings, *flags, "--json")
    )
    return result


def print_row(args: argparse.Namespace, model: Path, task: str) -> None:
    plain: list[dict[str, Any]] = []
    drafted: list[dict[str, Any]] = []
    order = [(plain, ["--draft", "off"]), (drafted, args.flags.split())]
    for _ in range(args.rounds):
        for replies, flags in order:
            replies.append(reply(args, model, PROMPTS[task], flags))
        order.reverse()
    pairs = list(zip(drafted, plain, strict=True))
    accepted, guessed = (
        statistics.median(r[f"{key}_tokens"] for r in drafted) for key in ("accepted", "drafted")
    )
    cells = [
        model.stem,
        task,
        f"{statistics.median(r['tokens_per_second'] for r in plain):.1f}",
        spread([a["tokens_per_second"] / b["tokens_per_second"] for a, b in pairs]),
        f"{accepted:.0f} of {guessed:.0f}",
        f"{len(plain[0]['tokens'])}",
        "yes" if all(a["tokens"] == b["tokens"] for a, b in pairs) else "NO",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--tasks", nargs="+", choices=PROMPTS, default=list(PROMPTS))
    parser.add_argument("--flags", default="", help="for the side with drafts, such as --model-draft FILE")
    parser.add_argument("--tokens", type=int, default=128)
    parser.add_argument("--temp", type=float, default=0.7)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    print("| File | Task | Plain, tok/s | With drafts (range) | Accepted | Tokens | Same reply |")
    print("|---|---|--:|--:|--:|--:|---|")
    for model in args.models:
        for task in args.tasks:
            print_row(args, model, task)


if __name__ == "__main__":
    main()
