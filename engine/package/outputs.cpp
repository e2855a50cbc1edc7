#include "package/outputs.h"

#include "base/error.h"
#include "base/output_file.h"

namespace qs::package {

namespace fs = std::filesystem;

uint64_t totalBytes(const std::vector<PlannedFile>& files) {
    uint64_t total = 0;
    for (const PlannedFile& file : files) total += file.bytes;
    return total;
}

void checkOutputs(const std::vector<PlannedFile>& files, Existing existing) {
    for (const PlannedFile& file : files) {
        std::error_code absent;
        const fs::file_status status = fs::symlink_status(file.path, absent);
        if (!fs::exists(status)) continue;
        if (!fs::is_regular_file(status))
            throw Error("{} is in the way, and is not a plain file. Remove it, or write somewhere else.",
                        file.path.string());
        if (existing == Existing::Refuse) {
            throw Error("{} exists already. Write somewhere else, or choose to replace it (--force).",
                        file.path.string());
        }
    }
    if (!files.empty()) requireFreeSpace(files.back().path.parent_path(), totalBytes(files));
}

void noteObstacle(const std::vector<PlannedFile>& files, Existing existing, std::vector<std::string>& notes) {
    try {
        checkOutputs(files, existing);
    } catch (const Error& error) {
        notes.emplace_back(error.what());
    }
}

bool namesFolder(const fs::path& output) {
    std::error_code absent;
    return !output.has_filename() || fs::is_directory(output, absent);
}

}  // namespace qs::package
