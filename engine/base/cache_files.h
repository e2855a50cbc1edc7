#pragma once

// Results that are worth keeping between runs and can always be made again. Each `kind` is a folder under the
// user's cache, and `identity` is any text that names all that the result depends on.

#include <optional>
#include <string>
#include <string_view>

namespace qs {

/// Empty if it is absent or damaged, or another version of the program wrote it.
std::optional<std::string> readCached(std::string_view kind, std::string_view identity);

/// Keeps the newest 200 of a kind. A cache that cannot be written is done without.
void writeCached(std::string_view kind, std::string_view identity, const std::string& bytes);

}  // namespace qs
