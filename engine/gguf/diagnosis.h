#pragma once

#include <string>
#include <vector>

#include "base/mapped_file.h"

namespace qs::gguf {

/// What a file without the GGUF magic is instead, and what to do about it.
std::string describeOtherFile(const MappedFile& file);

/// What to do about a file that ends too early.
std::string truncationAdvice(const std::filesystem::path& path);

/// "a, b, c and 7 more".
std::string listNames(const std::vector<std::string>& names);

}  // namespace qs::gguf
