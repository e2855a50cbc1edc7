#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qs {

class InputFile;

/// A whole file, mapped read-only. If another program shortens the file, reads past its new end give zeros
/// instead of a crash, so call throwIfChanged() before trusting what was read.
class MappedFile {
public:
    /// A multiple of the page size on every system that we run on.
    static constexpr uint64_t partAlignment = 64 << 10;

    struct Part {
        std::shared_ptr<const InputFile> file;
        uint64_t offset = 0;
    };

    explicit MappedFile(const std::filesystem::path& path);
    /// Several files side by side, as one of `size` bytes that goes by the name `path`. The parts are in
    /// order, each at a multiple of partAlignment. Where there is none, it reads as zeros.
    MappedFile(std::filesystem::path path, std::vector<Part> parts, uint64_t size);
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
    /// Whether the path of the file, or of a part, now leads to another file, or to none.
    bool isReplaced() const;

    /// Throws if the file was shortened or rewritten in place. Renaming another file over it does no harm.
    void throwIfChanged() const { throwIfChanged(bytes()); }
    /// The same, but asks only about the parts that hold `range`.
    void throwIfChanged(std::span<const uint8_t> range) const;

    /// Takes the whole pages within `range` out of this process's RAM, until they are read again. Memory that
    /// is not this file's is left alone.
    void release(std::span<const uint8_t> range) const;
    /// Hands over `range` in pieces, and releases each after use, so that little of it is resident at a time.
    /// Throws if the file changes.
    void stream(std::span<const uint8_t> range,
                const std::function<void(std::span<const uint8_t> piece)>& onPiece) const;

private:
    void map();

    std::filesystem::path path_;
    std::vector<Part> parts_;
    const uint8_t* data_ = nullptr;
    size_t size_ = 0;
    int guard_ = -1;
    std::string stamp_;
};

/// Returns when these mapped bytes have been read from the disk.
void bringIntoRam(std::span<const uint8_t> bytes);

/// The bytes of a small file or a pipe; refuses more than `limit`.
std::string readFile(const std::filesystem::path& path, size_t limit = size_t{256} << 20);

/// A text file without the byte order mark and carriage returns that an editor may have added. Refuses one
/// that is not UTF-8.
std::string readText(const std::filesystem::path& path, size_t limit = size_t{256} << 20);

}  // namespace qs
