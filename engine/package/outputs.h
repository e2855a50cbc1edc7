#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace qs::package {

struct PlannedFile {
    std::filesystem::path path;
    uint64_t bytes = 0;
};

/// What to do if a file is in the way of an output whose name the user did not type.
enum class Existing : uint8_t { Refuse, Replace };

uint64_t totalBytes(const std::vector<PlannedFile>& files);

/// Throws if something is in the way, or if the disk lacks room for them all. A link is never replaced.
void checkOutputs(const std::vector<PlannedFile>& files, Existing existing);
/// For a plan, which is worth showing all the same: adds to `notes` what checkOutputs() would throw.
void noteObstacle(const std::vector<PlannedFile>& files, Existing existing, std::vector<std::string>& notes);

/// Whether `output` is a folder, or ends in a slash.
bool namesFolder(const std::filesystem::path& output);

}  // namespace qs::package
