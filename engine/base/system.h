#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

namespace qs {

/// An environment variable; an empty one counts as unset.
std::optional<std::string> environment(const char* name);

std::filesystem::path homeFolder();
/// $XDG_CACHE_HOME or ~/.cache.
std::filesystem::path cacheHome();
/// Our own folder under $XDG_DATA_HOME or ~/.local/share.
std::filesystem::path dataFolder();

bool isTerminal(std::FILE* stream);

/// As a shell matches *, ? and [0-9], except that dots and slashes are ordinary characters.
bool matchesGlob(const std::string& text, const std::string& pattern);

/// Physical cores that this process may use, within its affinity mask and container quota.
int usableCores();

/// Whether this is a 64-bit ARM processor with the dot-product extension.
bool hasArmDotProduct();

struct MemoryStatus {
    uint64_t total = 0;      ///< The machine's RAM, or the container's limit if lower.
    uint64_t available = 0;  ///< What could still be had without swapping.
    uint64_t resident = 0;   ///< This process, mapped files included.
    uint64_t anonymous = 0;  ///< This process's private part.
    uint64_t installed = 0;  ///< The machine's RAM, whatever the container's limit.
    uint64_t code = 0;       ///< The resident part of this program and its libraries.
};
/// From /proc and /sys under `root`.
MemoryStatus memoryStatus(const std::filesystem::path& root = "/");

}  // namespace qs
