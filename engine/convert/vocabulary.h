#pragma once

#include <filesystem>

#include "base/json_field.h"
#include "gguf/metadata.h"

namespace qs::convert {

/// Adds the tokenizer.* keys, with the token list padded to `size`, and notes what they do not capture.
/// `config` and `generation` are the folder's config.json and generation_config.json.
void addVocabulary(gguf::Metadata& metadata, std::vector<std::string>& notes,
                   const std::filesystem::path& folder, uint32_t size, const Field& config,
                   const Field& generation);

}  // namespace qs::convert
