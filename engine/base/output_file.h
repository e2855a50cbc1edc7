#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string_view>

namespace qs {

/// Writes beside `path` and renames on commit(), so a failure leaves no half file and harms no old one.
class OutputFile {
public:
    /// Refuses at once if the disk has less room than `expectedBytes`.
    explicit OutputFile(std::filesystem::path path, uint64_t expectedBytes = 0);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(const void* data, size_t size);
    void write(std::string_view bytes) { write(bytes.data(), bytes.size()); }
    /// Where the next write goes.
    uint64_t written() const { return written_; }
    void seek(uint64_t position);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path temporary_;
    std::FILE* stream_ = nullptr;
    uint64_t written_ = 0;
};

void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// Throws if `output` is `input` under any name or link.
void refuseToOverwrite(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws if the disk that holds `folder` has less than `bytes` free.
void requireFreeSpace(const std::filesystem::path& folder, uint64_t bytes);

}  // namespace qs
