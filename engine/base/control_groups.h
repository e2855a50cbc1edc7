#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace qs {

struct ControlGroup {
    std::filesystem::path folder;
    int version = 2;
};

/// This process's cgroups for a controller such as "memory", and all above them, since any of them may hold
/// the limit. /proc and /sys are looked for under `root`.
std::vector<ControlGroup> controlGroups(const std::filesystem::path& root, std::string_view controller);

}  // namespace qs
