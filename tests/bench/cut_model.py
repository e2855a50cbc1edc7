#!/usr/bin/env python3
"""Keep the first layers of a model and the same share of its embeddings, to time slow quantizers on.

The result has no tokenizer, and cannot be run.
"""

import argparse
from pathlib import Path

import gguf


def cut(source: Path, target: Path, layers: int) -> None:
    reader = gguf.GGUFReader(source)
    keys = {key: field for key, field in reader.fields.items() if not key.startswith(("GGUF.", "tokenizer."))}
    count_key = next((key for key in keys if key.endswith(".block_count")), None)
    all_layers = keys[count_key].contents() if count_key else layers
    writer = gguf.GGUFWriter(target, "")
    writer.kv_data[0].clear()
    for key, field in keys.items():
        value = layers if key == count_key else field.contents()
        if isinstance(value, list) and len(value) == all_layers:
            value = value[:layers]
        writer.add_key_value(key, value, field.types[0], field.types[-1])
    for tensor in reader.tensors:
        if tensor.name in ("token_embd.weight", "output.weight"):
            writer.add_tensor(tensor.name, tensor.data[: len(tensor.data) * layers // all_layers])
        elif not tensor.name.startswith("blk.") or int(tensor.name.split(".")[1]) < layers:
            writer.add_tensor(tensor.name, tensor.data)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="an F16 model, or its importance matrix in the GGUF form")
    parser.add_argument("target", type=Path)
    parser.add_argument("layers", type=int)
    args = parser.parse_args()
    cut(args.source, args.target, args.layers)


if __name__ == "__main__":
    main()
