#pragma once

#include "text/tokens/vocabulary.h"

namespace qs::text::tokens {

struct PreTokenizer;

/// Turns the text between special tokens into tokens, none of them a control token.
class Encoder {
public:
    virtual ~Encoder() = default;
    virtual void encode(std::string_view text, std::vector<Token>& out) const = 0;
};

/// The vocabulary must outlive the encoder.
std::unique_ptr<Encoder> makeSentencePieceEncoder(const gguf::Metadata& metadata,
                                                  const Vocabulary& vocabulary, bool addsSpacePrefix);
std::unique_ptr<Encoder> makeBytePairEncoder(const gguf::Metadata& metadata, const Vocabulary& vocabulary,
                                             const PreTokenizer& rules);
/// Gemma 4's: ranked merges, over text that is spelled as SentencePiece does.
std::unique_ptr<Encoder> makeCharacterPairEncoder(const gguf::Metadata& metadata,
                                                  const Vocabulary& vocabulary);

}  // namespace qs::text::tokens
