#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace qs {

/// A whole file, mapped read-only. If another program shortens the file, reads past its new end give zeros
/// instead of a crash, so call throwIfChanged() before trusting what was read.
class MappedFile {
public:
    explicit MappedFile(std::filesystem::path path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::span<const uint8_t> bytes() const { return {data_, size_}; }
    std::string_view text() const { return {reinterpret_cast<const char*>(data_), size_}; }

    /// Names the file and its state when it was opened. Any write gives a new stamp, even one that restores
    /// the modification time; so may a rename.
    const std::string& stamp() const { return stamp_; }
    /// The stamp that the open file has now. Waits a moment if it was only just written, since a second write
    /// within one tick of the file system's clock would leave the stamp as it is.
    std::string currentStamp() const;
    /// Whether path() now leads to another file, or to none.
    bool isReplaced() const;

    /// Throws if the file was shortened or rewritten in place. Renaming another file over it does no harm.
    void throwIfChanged() const;

    /// Takes the whole pages within `part` out of this process's RAM, until they are read again. Memory that
    /// is not this file's is left alone.
    void release(std::span<const uint8_t> part) const;

private:
    std::filesystem::path path_;
    const uint8_t* data_ = nullptr;
    size_t size_ = 0;
    int descriptor_ = -1;
    int guard_ = -1;
    int64_t modified_ = 0;
    std::string stamp_;
};

/// Returns when these mapped bytes have been read from the disk.
void bringIntoRam(std::span<const uint8_t> bytes);

/// The bytes of a small file or a pipe; refuses more than `limit`.
std::string readFile(const std::filesystem::path& path, size_t limit = size_t{256} << 20);

}  // namespace qs
