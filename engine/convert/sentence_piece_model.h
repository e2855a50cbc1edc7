#pragma once

#include <filesystem>

#include "convert/tokens.h"

namespace qs::convert {

/// What matters of a tokenizer.model. The defaults are the format's.
struct SentencePieceModel {
    struct Entry {
        std::string text;
        float score = 0;
        TokenType type = Normal;
    };

    std::vector<Entry> entries;
    bool addsSpacePrefix = true;
    bool mapsCharacters = false;
    bool collapsesSpaces = true;
};

/// Refuses a damaged file, and any kind of model but BPE.
SentencePieceModel readSentencePieceModel(const std::filesystem::path& path);

}  // namespace qs::convert
