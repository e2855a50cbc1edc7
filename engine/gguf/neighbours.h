#pragma once

#include "gguf/file.h"

namespace qs::gguf {

/// The paths of the GGUF files in the folder that `file` is in, or in its package, in order. Its own may be
/// among them.
std::vector<std::filesystem::path> neighboursOf(const File& file);

}  // namespace qs::gguf
