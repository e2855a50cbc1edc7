"""Hugging Face tokenizers as published, rebuilt from the vocabularies in llama.cpp's models folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import transformers
from sentencepiece import sentencepiece_model_pb2

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
MARK_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
LLAMA_ROLES = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}


@dataclass
class Vocabulary:
    tokens: list[str]
    types: list[int]
    scores: list[float]
    merges: list[str]


def read_vocabulary(path: Path) -> Vocabulary:
    fields = gguf.GGUFReader(path).fields
    keys = [f"tokenizer.ggml.{key}" for key in ("tokens", "token_type", "scores", "merges")]
    return Vocabulary(*(fields[key].contents() if key in fields else [] for key in keys))


def added_tokens(vocabulary: Vocabulary) -> list[dict[str, Any]]:
    plain = dict.fromkeys(("lstrip", "rstrip", "single_word", "normalized"), False)
    return [
        {"id": index, "content": token, "special": kind != USER_DEFINED, **plain}
        for index, (token, kind) in enumerate(zip(vocabulary.tokens, vocabulary.types, strict=True))
        if kind in (UNKNOWN, CONTROL, USER_DEFINED)
    ]


def save_settings(folder: Path, vocabulary: Vocabulary, **settings: Any) -> None:
    settings["added_tokens_decoder"] = {token.pop("id"): token for token in added_tokens(vocabulary)}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))


def save_model(folder: Path, vocabulary: Vocabulary, count: int, space_prefix: bool) -> None:
    model = sentencepiece_model_pb2.ModelProto()
    for token, score, kind in zip(
        vocabulary.tokens[:count], vocabulary.scores, vocabulary.types, strict=False
    ):
        model.pieces.add(piece=token, score=score, type=kind)
    model.trainer_spec.model_type = model.trainer_spec.BPE
    model.trainer_spec.byte_fallback = True
    model.normalizer_spec.add_dummy_prefix = space_prefix
    model.normalizer_spec.remove_extra_whitespaces = False
    (folder / "tokenizer.model").write_bytes(model.SerializeToString())


def save_json(folder: Path, vocabulary: Vocabulary, merges: list[Any], bos: str, **parts: Any) -> None:
    ids = {token: index for index, token in enumerate(vocabulary.tokens)}
    single = [{"SpecialToken": {"id": bos, "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
    special = {bos: {"id": bos, "ids": [ids[bos]], "tokens": [bos]}}
    parts |= {
        "added_tokens": added_tokens(vocabulary),
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [],
            "special_tokens": special,
        },
        "decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]},
        "model": {"type": "BPE", "unk_token": "<unk>", "byte_fallback": True, "vocab": ids, "merges": merges},
    }
    (folder / "tokenizer.json").write_text(json.dumps(parts, ensure_ascii=False, indent=2))


def llama_model(folder: Path, vocabulary: Vocabulary) -> None:
    save_model(folder, vocabulary, len(vocabulary.tokens), True)
    save_settings(folder, vocabulary, tokenizer_class="LlamaTokenizer", add_bos_token=True, **LLAMA_ROLES)


def llama_json(folder: Path, vocabulary: Vocabulary) -> None:
    ids = {token: index for index, token in enumerate(vocabulary.tokens)}
    scores = dict(zip(vocabulary.tokens, vocabulary.scores, strict=True))
    merges = [" ".join(pair) for pair in transformers.tokenization_utils_base.generate_merges(ids, scores)]
    normalizer = {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, MARK_SPACES]}
    save_json(folder, vocabulary, merges, "<s>", normalizer=normalizer)
    save_settings(folder, vocabulary, tokenizer_class="LlamaTokenizer", **LLAMA_ROLES)


def llama_both(folder: Path, vocabulary: Vocabulary) -> None:
    llama_json(folder, vocabulary)
    llama_model(folder, vocabulary)


def llama_resaved(folder: Path, vocabulary: Vocabulary) -> None:
    llama_both(folder, vocabulary)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    (folder / "tokenizer.model").unlink()


def as_gemma3(vocabulary: Vocabulary) -> Vocabulary:
    """Gemma 4's pieces, with runs of white space and tags as whole symbols, and a token for images on top."""
    tokens, types = [*vocabulary.tokens, "<image_soft_token>"], [*vocabulary.types, CONTROL]
    for index, token in enumerate(tokens):
        is_run = token != "▁" and any(not token.strip(space) for space in "▁\n\t")
        if types[index] == NORMAL and (is_run or 5 <= index < 238 or token.startswith("<unused")):
            types[index] = USER_DEFINED
    types[3] = UNKNOWN
    scores = [-float(index) if kind == NORMAL else 0 for index, kind in enumerate(types)]
    return Vocabulary(tokens, types, scores, vocabulary.merges)


def gemma_json(folder: Path, source: Vocabulary) -> None:
    vocabulary = as_gemma3(source)
    split = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious", "invert": False}
    merges = [merge.split(" ") for merge in vocabulary.merges]
    save_json(folder, vocabulary, merges, "<bos>", normalizer=MARK_SPACES, pre_tokenizer=split)
    save_settings(
        folder, vocabulary, bos_token="<bos>", eos_token="<eos>", unk_token="<unk>", pad_token="<pad>"
    )


def gemma_both(folder: Path, source: Vocabulary) -> None:
    gemma_json(folder, source)
    save_model(folder, as_gemma3(source), len(source.tokens), False)


def byte_level(kind: str) -> Callable[[Path, Vocabulary], None]:
    def save(folder: Path, vocabulary: Vocabulary) -> None:
        ids = {
            token: index for index, token in enumerate(vocabulary.tokens) if vocabulary.types[index] == NORMAL
        }
        merges = [tuple(merge.split(" ")) for merge in vocabulary.merges]
        unnamed = dict.fromkeys(("unk_token", "eos_token", "pad_token"))
        tokenizer = getattr(transformers, kind)(vocab=ids, merges=merges, **unnamed)
        for token in added_tokens(vocabulary):
            if not token["content"].startswith("[PAD"):
                tokenizer.add_tokens(transformers.AddedToken(token["content"], special=token["special"]))
        tokenizer.eos_token = "<|im_end|>"
        tokenizer.save_pretrained(folder)

    return save


@dataclass(frozen=True)
class TokenizerCase:
    name: str
    source: str  # ggml-vocab-SOURCE.gguf
    model: str  # the case whose model it goes with
    save: Callable[[Path, Vocabulary], None]
    # llama.cpp's converter reads no scores from tokenizer.json, and no Gemma without tokenizer.model.
    has_peer: bool = True
    differences: tuple[str, ...] = ()  # as in Case


TOKENIZER_CASES = [
    TokenizerCase("llama2-both", "llama-spm", "llama", llama_both),
    TokenizerCase("llama2-model", "llama-spm", "llama", llama_model),
    TokenizerCase("llama2-json", "llama-spm", "llama", llama_json, False),
    TokenizerCase("llama2-resaved", "llama-spm", "llama", llama_resaved, False),
    TokenizerCase("gemma-both", "gemma-4", "gemma3", gemma_both),
    TokenizerCase("gemma-json", "gemma-4", "gemma3", gemma_json, False),
    TokenizerCase("qwen2-vocabulary", "qwen2", "qwen3moe", byte_level("Qwen2Tokenizer")),
    # These are Qwen 2's tokens under Qwen 3.5's pattern, and llama.cpp's converter goes by the tokens.
    TokenizerCase(
        "qwen35-vocabulary", "qwen35", "qwen35", byte_level("Qwen3_5Tokenizer"), differences=(".pre",)
    ),
]
