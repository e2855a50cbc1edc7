#pragma once

#include "convert/tokenizer_files.h"
#include "gguf/metadata.h"

namespace qs::convert {

/// Reads a SentencePiece vocabulary from tokenizer.model, tokenizer.json or both, and adds the keys that are
/// particular to it.
Tokens addSentencePiece(gguf::Metadata& metadata, std::vector<std::string>& notes,
                        const TokenizerFiles& files, uint32_t size);

}  // namespace qs::convert
