#pragma once

#include "base/descriptor.h"
#include "base/error.h"

namespace qs {

/// An empty file in the folder of `path`, which the system removes unless it is given that name. On a file
/// system without such files it has a hidden name instead, and one left by a crash goes at the next write.
class UnnamedFile {
public:
    explicit UnnamedFile(std::filesystem::path path);
    ~UnnamedFile();
    UnnamedFile(const UnnamedFile&) = delete;
    UnnamedFile& operator=(const UnnamedFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    int descriptor() const { return descriptor_.number(); }
    /// Replaces any file at path() in one step, and takes over its permissions.
    void name();

private:
    std::filesystem::path path_;
    std::filesystem::path hidden_;
    Descriptor descriptor_;
};

/// The parent, or "." for a bare name.
std::filesystem::path folderOf(const std::filesystem::path& path);

/// Returns when the names in the folder would outlast a power cut.
void syncFolder(const std::filesystem::path& folder);

/// With the reason that errno gives.
Error cannotWrite(const std::filesystem::path& path);

}  // namespace qs
