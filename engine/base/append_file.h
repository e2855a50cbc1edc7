#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace qs {

/// A file that grows at its end and outlasts a failure, so that a later run can go on. Made if absent.
class AppendFile {
public:
    explicit AppendFile(std::filesystem::path path);
    ~AppendFile();
    AppendFile(const AppendFile&) = delete;
    AppendFile& operator=(const AppendFile&) = delete;

    uint64_t size() const;
    void append(std::string_view bytes);
    void clear();
    /// Flushes to the disk, then renames.
    void commitAs(const std::filesystem::path& target);

    /// Takes the file's advisory lock until destruction; false if another thread or process holds it.
    bool tryLock();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    int descriptor_;
};

/// Makes a folder and those above it, or throws an Error that names it.
void makeFolders(const std::filesystem::path& folder);

}  // namespace qs
