#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace qs::text::tokens {

/// How a vocabulary spells bytes.
enum class Model : uint8_t {
    SentencePiece,  ///< As they are, with U+2581 for a space.
    BytePair,       ///< Each as one printable character, in GPT-2's alphabet.
};

constexpr std::string_view spaceMark = "\xE2\x96\x81";

void appendSpelling(Model model, std::string_view bytes, std::string& out);
/// The reverse. Characters outside the model's alphabet stand for themselves.
void appendBytes(Model model, std::string_view spelling, std::string& out);

}  // namespace qs::text::tokens
