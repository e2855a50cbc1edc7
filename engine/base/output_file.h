#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace qs {

/// Has no name until commit(), so a failure or a crash leaves no half file and harms no old one. Large files
/// go to the disk in the background, past the page cache.
class OutputFile {
public:
    /// Refuses at once if the disk has less room than `expectedBytes`, and reserves that room where it can.
    explicit OutputFile(std::filesystem::path path, uint64_t expectedBytes = 0);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(const void* data, size_t size);
    void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }
    /// Where the next write goes.
    uint64_t written() const;
    void seek(uint64_t position);

    /// Ends the writing: returns when all is on the disk, and frees the buffers. commit() does this if need
    /// be.
    void finish();
    /// Finishes, then hands over what the disk holds, in order.
    void readBack(const std::function<void(std::span<const uint8_t> piece)>& onPiece);
    void commit();

private:
    friend class OutputSet;
    struct Parts;

    std::unique_ptr<Parts> parts_;
};

/// Files that appear together or not at all.
class OutputSet {
public:
    OutputSet() = default;
    ~OutputSet();
    OutputSet(const OutputSet&) = delete;
    OutputSet& operator=(const OutputSet&) = delete;

    /// Makes the folders that `path` needs, which go again unless the set is committed. Threads may each
    /// write a file of their own.
    OutputFile& add(const std::filesystem::path& path, uint64_t expectedBytes);
    /// Names the files once all are on the disk. The one that was added last gets its name last, and an older
    /// file of that name goes first, so it should be the one through which the others are opened.
    void commit();

private:
    std::vector<std::unique_ptr<OutputFile>> files_;
    std::vector<std::filesystem::path> madeFolders_;
};

void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// Throws if `output` is `input` under any name or link.
void refuseToOverwrite(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws if the disk that holds `folder`, or will hold it, has less than `bytes` free.
void requireFreeSpace(const std::filesystem::path& folder, uint64_t bytes);

}  // namespace qs
