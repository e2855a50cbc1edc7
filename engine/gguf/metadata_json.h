#pragma once

#include "base/json.h"
#include "gguf/metadata.h"

namespace qs::gguf {

/// An object with every key in file order, and every array in full.
Json metadataJson(const Metadata& metadata);

}  // namespace qs::gguf
