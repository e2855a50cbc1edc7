#pragma once

#include "package/edit.h"

namespace qs::package {

/// The type in which llama.cpp reads a key, for those that people often add.
std::optional<gguf::ValueType> knownType(const std::string& key);

/// The value that an edit with a text gives its key. Throws if the key cannot hold it.
gguf::Value valueOf(const Edit& edit, const gguf::Metadata& metadata);

}  // namespace qs::package
