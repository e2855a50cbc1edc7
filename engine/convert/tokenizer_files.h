#pragma once

#include <filesystem>
#include <functional>

#include "base/json_field.h"
#include "convert/tokens.h"

namespace qs::convert {

struct TokenizerFiles {
    std::filesystem::path folder;
    Field tokenizer;  ///< tokenizer.json; empty if there is none.
    Field settings;   ///< tokenizer_config.json, likewise.
    /// From all the files that list them. A later one overrides an earlier.
    std::vector<AddedToken> added;

    /// Refuses a tokenizer.json that is not plain BPE.
    explicit TokenizerFiles(const std::filesystem::path& modelFolder);

    bool hasJson() const { return tokenizer["model"].present(); }
    /// In the order in which they apply.
    void forEachMerge(const std::function<void(std::string_view left, std::string_view right)>& visit) const;
};

/// The elements of a Sequence, or the one part that stands in its place.
std::vector<Field> partsOf(const Field& field, const char* listKey);

}  // namespace qs::convert
