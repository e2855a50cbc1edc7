#pragma once

#include <filesystem>

#include "base/json_field.h"
#include "gguf/metadata.h"

namespace qs::convert {

/// Adds the folder's default and named chat templates. `settings` is its tokenizer_config.json.
void addChatTemplates(gguf::Metadata& metadata, const std::filesystem::path& folder, const Field& settings);

}  // namespace qs::convert
