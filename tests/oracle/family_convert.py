"""Runs llama.cpp's converters, with the tests' tiny vocabulary in place of a family's own."""

import importlib
import json
import logging
import multiprocessing
import runpy
import string
import sys
from pathlib import Path
from typing import Any

# The same vocabulary and template as in support/tiny_model.cpp.
CONTROLS = ["<s>", "</s>", "<|im_start|>", "<|im_end|>"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
PIECES = ["▁", *map(chr, range(33, 127)), *(f"▁{letter}" for letter in string.ascii_lowercase), "th", "er"]
VOCABULARY = ["<unk>", *CONTROLS, *BYTES, *PIECES]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_vocabulary(writer: Any) -> None:
    writer.add_tokenizer_model("llama")
    writer.add_token_list(VOCABULARY)
    writer.add_token_types([2] + [3] * len(CONTROLS) + [6] * len(BYTES) + [1] * len(PIECES))
    writer.add_token_scores([0.0] * len(VOCABULARY))
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_chat_template(TEMPLATE)


def save_tokenizer(folder: Path) -> None:
    """Gemma's converter counts these tokens to trim the embeddings."""
    model = {"type": "BPE", "vocab": {token: index for index, token in enumerate(VOCABULARY)}, "merges": []}
    (folder / "tokenizer.json").write_text(json.dumps({"model": model, "added_tokens": []}))


def run_patched(script: Path, arguments: list[str], own_vocabulary: bool) -> None:
    # The converter needs the gguf package of its own checkout, whichever one is already loaded.
    for name in [name for name in sys.modules if name.partition(".")[0] == "gguf"]:
        del sys.modules[name]
    sys.path[:0] = [str(script.parent), str(script.parent / "gguf-py")]
    text_model = importlib.import_module("conversion.base").TextModel
    prepare = text_model.prepare_metadata

    def prepare_with_vocabulary(self: Any, vocab_only: bool) -> None:
        if script.stem == "convert_hf_to_gguf" and not own_vocabulary:
            self.set_vocab = lambda: write_vocabulary(self.gguf_writer)
        prepare(self, vocab_only)

    text_model.prepare_metadata = prepare_with_vocabulary
    logging.disable(logging.WARNING)
    sys.argv = [str(script), *arguments]
    runpy.run_path(str(script), run_name="__main__")


def convert(script: Path, folder: Path, out: Path, *flags: str, own_vocabulary: bool = False) -> None:
    # A process of its own, because the converter keeps options in its classes.
    arguments = [str(folder), "--outfile", str(out), "--outtype", "f16", *flags]
    process = multiprocessing.get_context("fork").Process(
        target=run_patched, args=(script, arguments, own_vocabulary)
    )
    process.start()
    process.join()
    if process.exitcode:
        raise RuntimeError(f"{script.name} failed on {folder.name}")
