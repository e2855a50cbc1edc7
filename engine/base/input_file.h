#pragma once

#include <cstdint>
#include <string>

#include "base/descriptor.h"
#include "base/error.h"

namespace qs {

/// A regular file that is open for reading, and the state that it had when it was opened.
class InputFile {
public:
    enum class Links : uint8_t { Follow, Refuse };

    explicit InputFile(std::filesystem::path path, Links links = Links::Follow);

    const std::filesystem::path& path() const { return path_; }
    int descriptor() const { return descriptor_.number(); }
    uint64_t size() const { return size_; }
    /// For a few bytes. Unlike a mapping, this reads nothing around them from the disk.
    std::string read(uint64_t offset, size_t size) const;

    // These mean what MappedFile's do.
    const std::string& stamp() const { return stamp_; }
    std::string currentStamp() const;
    bool isReplaced() const;
    void throwIfChanged() const;

private:
    std::filesystem::path path_;
    Descriptor descriptor_;
    uint64_t size_ = 0;
    int64_t modified_ = 0;
    std::string stamp_;
};

Error cannotOpen(const std::filesystem::path& path, const std::string& reason);
Error changedOnDisk(const std::filesystem::path& path);

}  // namespace qs
