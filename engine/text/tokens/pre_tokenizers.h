#pragma once

#include <string>
#include <vector>

namespace qs::text::tokens {

/// What a value of tokenizer.ggml.pre stands for.
struct PreTokenizer {
    std::vector<std::string> names;
    std::vector<std::string> patterns;  ///< For a WordSplitter. None may match empty text.
    bool prefersWholeWords = false;     ///< "ignore_merges": a word that is a token is not built by merging.
    bool addsBos = false;               ///< Unless the file says otherwise.
    bool composes = false;              ///< Text is put in Unicode form C, unless the file says otherwise.
};

/// Throws UnknownPreTokenizer, also for an empty name.
const PreTokenizer& findPreTokenizer(std::string_view name);

}  // namespace qs::text::tokens
