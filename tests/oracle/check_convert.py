#!/usr/bin/env python3
"""Check `convert` against llama.cpp's converter, transformers, the tokenizers and llama.cpp itself.

The cases are tiny models of each family, real vocabularies on such models, and any folders given. Needs
`pip install torch transformers sentencepiece protobuf`, and the gguf-py that comes with llama.cpp's source.
"""

import argparse
import dataclasses
import functools
import json
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import sentencepiece
import tokenizers
import torch
import transformers
from convert_models import CASES, Case, load_model, save_case, steps
from convert_tokenizers import (
    BYTE,
    CONTROL,
    LLAMA_ROLES,
    NORMAL,
    TOKENIZER_CASES,
    UNKNOWN,
    TokenizerCase,
    Vocabulary,
    read_vocabulary,
    save_model,
)
from family_convert import BYTES, CONTROLS, PIECES, VOCABULARY, convert

ROOT = Path(__file__).parent.parent.parent
TEXT = ROOT / "resources/sample-text.txt"
OPENING = TEXT.read_text()[:2000].strip()
# These two are mirrored in convert/families_test.cpp.
TOKENS = [(7 + 53 * position) % 384 for position in range(32)]
SAMPLE_STEP = 191

LOGIT_BOUND = 0.01  # relative L2
PERPLEXITY_BOUND = 0.01  # relative
CONTEXT = 64
# What llama.cpp's converter guesses from the folder's name or copies from the model card, and what no reader
# of these vocabularies uses.
UNWRITTEN_KEYS = re.compile(
    r"general\.(?!architecture|type|file_type|quantization|sampling)|.*\.(mask|seperator)_token_id"
)


def run(*command: object, text: str = "") -> str:
    done = subprocess.run(list(map(str, command)), input=text.encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.decode()[-2000:]}")
    return done.stdout.decode()


def inspect(cli: Path, path: Path) -> Any:
    return json.loads(run(cli, "inspect", path, "--json"))


def fingerprint(tensor: Any) -> float:
    """Changes with the weights' order too."""
    values = gguf.dequantize(tensor.data, tensor.tensor_type).ravel().astype(np.float64)
    return round(float(values @ (steps(tensor.name, values.size) - 64)), 3)


def tensor_bytes(path: Path, header: Any) -> dict[str, Any]:
    """Much faster than gguf-py on a large vocabulary."""
    last = max(header["tensors"], key=lambda tensor: tensor["offset"])
    data = np.memmap(path, mode="r")[-(last["offset"] + -(-last["bytes"] // 32) * 32) :]
    return {each["name"]: data[each["offset"] :][: each["bytes"]] for each in header["tensors"]}


def differences(
    cli: Path, ours: Path, theirs: Path, has_vocabulary: bool, known: tuple[str, ...]
) -> Iterator[str]:
    """The keys of theirs that we lack or differ in, and the tensors that are not the same."""
    mine, peer = inspect(cli, ours), inspect(cli, theirs)
    for key, value in peer["metadata"].items():
        skipped = UNWRITTEN_KEYS.match(key) or (key.startswith("tokenizer.") and not has_vocabulary)
        if not skipped and not key.endswith(known) and mine["metadata"].get(key) != value:
            yield key
    forms = [
        {each["name"]: (each["type"], each["shape"]) for each in file["tensors"]} for file in (mine, peer)
    ]
    data, expected = tensor_bytes(ours, mine), tensor_bytes(theirs, peer)
    for name in sorted(forms[0] | forms[1]):
        if forms[0].get(name) != forms[1].get(name):
            yield name
        elif name.endswith(("ssm_a", "rope_freqs.weight")):  # computed, so the last bits may differ
            if not np.allclose(
                data[name].view(np.float32), expected[name].view(np.float32), rtol=1e-6, atol=0
            ):
                yield name
        elif not name.endswith(known) and not np.array_equal(data[name], expected[name]):
            yield name


def our_tokens(cli: Path, path: Path, text: str, *flags: str) -> list[int]:
    tokens: list[int] = json.loads(run(cli, "tokenize", path, "--json", *flags, text=text))
    return tokens


def peer_tokens(tools: Path, path: Path, text: str, *flags: str) -> list[int]:
    command = [tools / "llama-tokenize", "-m", path, "--stdin", "--ids", "--no-escape", *flags]
    tokens: list[int] = json.loads(run(*command, text=text))
    return tokens


def logit_error(cli: Path, path: Path, expected: Any) -> float:
    out = path.with_suffix(".npy")
    run(cli, "logits", path, "--tokens", ",".join(map(str, TOKENS)), "--npy", out, "-t", 1)
    return float(np.linalg.norm(np.load(out) - expected) / np.linalg.norm(expected))


def peer_perplexity(tools: Path, path: Path) -> float:
    """It scores the second half of the context."""
    flags = ["-p", OPENING, "-c", CONTEXT, "-b", CONTEXT, "--chunks", 1, "--no-escape", "-t", 1]
    # On a busy machine, it can exit before its logger has printed the result.
    for _ in range(10):
        if found := re.search(r"\[1\](.+?),", run(tools / "llama-perplexity", "-m", path, *flags)):
            return float(found[1])
    raise RuntimeError("llama-perplexity printed no result")


def perplexity_error(tools: Path, path: Path, model: Any) -> float:
    """Of llama.cpp on our file, against transformers."""
    tokens = torch.tensor(peer_tokens(tools, path, OPENING)[:CONTEXT])
    logits = model(tokens[None]).logits[0]
    loss = torch.nn.functional.cross_entropy(logits[CONTEXT // 2 : -1], tokens[CONTEXT // 2 + 1 :])
    return abs(peer_perplexity(tools, path) / float(loss.exp()) - 1)


def type_faults(args: argparse.Namespace, folder: Path, path: Path) -> Iterator[str]:
    for kind in ("F32", "BF16", "Q8_0", "Q4_0"):
        run(args.cli, "convert", folder, path, "--type", kind)
        if not np.isfinite(peer_perplexity(args.tools, path)):
            yield f"llama.cpp on {kind}"


def token_faults(args: argparse.Namespace, folder: Path, path: Path) -> Iterator[str]:
    """On the bundled text and llama.cpp's awkward ones, with and without control tokens."""
    awkward = (args.llama / "models/ggml-vocab-llama-spm.gguf.inp").read_text()
    text = TEXT.read_text() + awkward.replace("\n__ggml_vocab_test__\n", "")
    if (folder / "tokenizer.json").exists():
        expected = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids
    else:
        processor = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))
        expected = processor.encode(text, add_bos=True)
    has_bos = inspect(args.cli, path)["metadata"]["tokenizer.ggml.add_bos_token"]
    if our_tokens(args.cli, path, text, "--special", *["--bos"] * has_bos) != expected:
        yield "our token ids"
    if peer_tokens(args.tools, path, text) != expected:
        yield "llama.cpp's token ids"


def check(args: argparse.Namespace, folder: Path, scratch: Path, faults: list[str]) -> Any:
    """Runs our file in both engines, prints the row and returns the reference logits."""
    ours = scratch / "ours.gguf"
    model = load_model(folder)
    expected = model(torch.tensor([TOKENS])).logits[0].numpy()
    errors = logit_error(args.cli, ours, expected), perplexity_error(args.tools, ours, model)
    if not (errors[0] <= LOGIT_BOUND and errors[1] <= PERPLEXITY_BOUND):
        faults.append("beyond the bound")
    print(
        f"{folder.name:24} {errors[0]:10.5f} {errors[1]:22.5f}  {', '.join(faults) or 'passed'}", flush=True
    )
    return expected


def record(case: Case, source: dict[str, Any], theirs: Path, logits: Any) -> None:
    reader = gguf.GGUFReader(theirs)
    family = reader.fields["general.architecture"].contents()
    source["keys"] = {
        key: [field.types[-1].value, field.contents()]
        for key, field in reader.fields.items()
        if key.startswith(f"{family}.")
    }
    source["tensors"] = {
        each.name: [each.tensor_type.name, each.shape.tolist()]
        + ([] if each.name.endswith(case.differences) else [fingerprint(each)])
        for each in reader.tensors
    }
    source["logits"] = [round(float(value), 3) for value in logits.ravel()[::SAMPLE_STEP]]
    lines = [f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in source.items()]
    (ROOT / f"tests/convert/recorded/{case.name}.json").write_text("{" + ",\n".join(lines) + "}\n")


def check_model(args: argparse.Namespace, case: Case, scratch: Path) -> list[str]:
    folder, ours, theirs = scratch / case.name, scratch / "ours.gguf", scratch / "theirs.gguf"
    config, shapes = save_case(case, folder)
    types = [UNKNOWN] + [CONTROL] * len(CONTROLS) + [BYTE] * len(BYTES) + [NORMAL] * len(PIECES)
    save_model(folder, Vocabulary(VOCABULARY, types, [0] * len(types), []), len(types), True)
    (folder / "tokenizer_config.json").write_text(json.dumps(LLAMA_ROLES))
    run(args.cli, "convert", folder, ours)
    lacks_layer = "mtp_num_hidden_layers" in case.settings and "mtp.fc.weight" not in shapes
    convert(args.llama / "convert_hf_to_gguf.py", folder, theirs, *["--no-mtp"] * lacks_layer)
    faults = list(differences(args.cli, ours, theirs, False, case.differences))
    faults += type_faults(args, folder, scratch / "typed.gguf")
    logits = check(args, folder, scratch, faults)
    if case.recorded:
        record(case, {"config": config, "shapes": shapes}, theirs, logits)
    return faults


def check_folder(
    args: argparse.Namespace, folder: Path, scratch: Path, case: TokenizerCase | None = None
) -> list[str]:
    ours, theirs = scratch / "ours.gguf", scratch / "theirs.gguf"
    run(args.cli, "convert", folder, ours)
    faults = list(token_faults(args, folder, ours))
    if not case or case.has_peer:
        convert(args.llama / "convert_hf_to_gguf.py", folder, theirs, own_vocabulary=True)
        faults += differences(args.cli, ours, theirs, True, case.differences if case else ())
    check(args, folder, scratch, faults)
    return faults


def check_tokenizer(args: argparse.Namespace, case: TokenizerCase, scratch: Path) -> list[str]:
    vocabulary = cached_vocabulary(args.llama / f"models/ggml-vocab-{case.source}.gguf")
    model = next(each for each in CASES if each.name == case.model)
    folder = scratch / case.name
    save_case(
        dataclasses.replace(model, settings=model.settings | {"vocab_size": len(vocabulary.tokens)}), folder
    )
    case.save(folder, vocabulary)
    return check_folder(args, folder, scratch, case)


cached_vocabulary = functools.cache(read_vocabulary)


def main() -> int:
    jobs = {case.name: functools.partial(check_model, case=case) for case in CASES}
    jobs |= {case.name: functools.partial(check_tokenizer, case=case) for case in TOKENIZER_CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama", type=Path, help="a folder with llama.cpp's source")
    parser.add_argument("tools", type=Path, help="a folder with llama-perplexity and llama-tokenize")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/quantscope-cli"))
    parser.add_argument("--cases", nargs="*", choices=list(jobs), default=list(jobs), metavar="CASE")
    parser.add_argument("--folders", nargs="+", type=Path, default=[], help="real checkpoints")
    args = parser.parse_args()

    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    chosen = [jobs[name] for name in args.cases]
    chosen += [functools.partial(check_folder, folder=folder) for folder in args.folders]
    print(f"{'Error of':24} our logits llama.cpp's perplexity", flush=True)
    failures = 0
    for job in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                failures += bool(job(args, scratch=Path(scratch)))
            except Exception:
                traceback.print_exc()
                failures += 1
    print(f"{len(chosen) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
