#include "text/tokens/spelling.h"

#include <array>

#include "text/tokens/unicode.h"

namespace qs::text::tokens {
namespace {

/// Printable Latin-1 bytes keep their code; the other 68 take the codes from 256 on.
struct Alphabet {
    std::array<uint16_t, 256> codeOf = {};
    std::array<int16_t, 256 + 68> byteOf = {};  ///< Negative for codes outside the alphabet.
};

constexpr Alphabet alphabet = [] {
    Alphabet table;
    table.byteOf.fill(-1);
    uint16_t spare = 256;
    for (int16_t byte = 0; byte < 256; ++byte) {
        const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        table.codeOf[byte] = printable ? byte : spare++;
        table.byteOf[table.codeOf[byte]] = byte;
    }
    return table;
}();

}  // namespace

void appendSpelling(Model model, std::string_view bytes, std::string& out) {
    for (const char byte : bytes) {
        const uint16_t code = alphabet.codeOf[static_cast<uint8_t>(byte)];
        if (model == Model::BytePair && code >= 0x80) {
            out += static_cast<char>(0xC0 | code >> 6);
            out += static_cast<char>(0x80 | (code & 0x3F));
        } else if (byte == ' ') {
            out += spaceMark;
        } else {
            out += byte;
        }
    }
}

void appendBytes(Model model, std::string_view spelling, std::string& out) {
    while (!spelling.empty()) {
        const Character character = firstCharacter(spelling);
        const std::string_view bytes = spelling.substr(0, character.length);
        if (model == Model::BytePair && character.code < alphabet.byteOf.size() &&
            alphabet.byteOf[character.code] >= 0) {
            out += static_cast<char>(alphabet.byteOf[character.code]);
        } else {
            out += model == Model::SentencePiece && bytes == spaceMark ? " " : bytes;
        }
        spelling.remove_prefix(character.length);
    }
}

}  // namespace qs::text::tokens
