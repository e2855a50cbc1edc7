#pragma once

#include "integrity/checksums.h"

namespace qs::integrity {

/// A SHA-256 that a file should have.
struct Expected {
    std::string sha256;
    std::string fileName;  ///< Without its folder; empty if the value came alone.
};

/// The values in whatever a person has pasted. Throws an Error that says what the text is, if it holds none.
std::vector<Expected> parseExpected(std::string_view text);

enum class Match : uint8_t { Same, Different, Unchecked };

struct Comparison {
    /// Unchecked if all values matched, but some shards had none or are missing.
    Match overall = Match::Unchecked;
    std::vector<Match> shards;
    std::string text;  ///< For people: what was checked, and what was not.
};

/// Throws if `expected` is a list that is only about other files.
Comparison compare(const gguf::File& file, const Checksums& checksums, std::span<const Expected> expected);

}  // namespace qs::integrity
