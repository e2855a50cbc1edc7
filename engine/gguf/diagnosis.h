#pragma once

#include <string>
#include <vector>

#include "base/mapped_file.h"

namespace qs::gguf {

enum class Kind;

/// "model", "projector", "adapter" or "imatrix".
std::string kindName(Kind kind);

/// Whether the name ends in ".gguf", in either case.
bool isNamedGguf(const std::filesystem::path& path);

/// "model.gguf.part1of2". A slice has no mark inside it, so only its name can tell.
bool isNamedAsSlice(const std::filesystem::path& path);

/// From the first character that is neither a byte order mark nor white space.
std::string_view withoutLeadingBlanks(std::string_view text);

/// What a file without the GGUF magic is instead, and what to do about it.
std::string describeOtherFile(const MappedFile& file);

/// What to do about a file that ends too early.
std::string truncationAdvice(const std::filesystem::path& path);

/// "a, b, c and 7 more".
std::string listNames(const std::vector<std::string>& names);

/// The first few different sentences, and how many more there are.
std::string listProblems(const std::vector<std::string>& problems);

}  // namespace qs::gguf
