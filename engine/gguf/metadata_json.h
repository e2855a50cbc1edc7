#pragma once

#include <functional>

#include "base/json.h"
#include "gguf/metadata.h"

namespace qs::gguf {

/// An object with every key in file order, and every array in full.
Json metadataJson(const Metadata& metadata);

/// The same as text, with a key on each line. It comes in small pieces, so memory stays bounded.
void streamMetadataJson(const Metadata& metadata, const std::function<void(std::string_view)>& write);

}  // namespace qs::gguf
