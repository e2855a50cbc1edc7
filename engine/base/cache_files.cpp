#include "base/cache_files.h"

#include <algorithm>
#include <vector>

#include "base/append_file.h"
#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/sha256.h"
#include "base/system.h"

namespace qs {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostEntries = 200;
/// An entry is the digest of its bytes, then the bytes.
constexpr size_t digestSize = 64;

fs::path entryFor(std::string_view kind, std::string_view identity) {
    return cacheHome() / "quantscope" / kind / sha256Of(fmt::format("{} {}", QUANTSCOPE_VERSION, identity));
}

void dropOldEntries(const fs::path& folder) {
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (const auto& entry : fs::directory_iterator(folder))
        entries.emplace_back(entry.last_write_time(), entry);
    std::sort(entries.rbegin(), entries.rend());
    for (size_t index = mostEntries; index < entries.size(); ++index) fs::remove(entries[index].second);
}

}  // namespace

std::optional<std::string> readCached(std::string_view kind, std::string_view identity) {
    try {
        const std::string entry = readFile(entryFor(kind, identity));
        std::string bytes = entry.substr(std::min(digestSize, entry.size()));
        if (entry.starts_with(sha256Of(bytes))) return bytes;
    } catch (const Error&) {
        // Absent or unreadable, which comes to the same.
    }
    return std::nullopt;
}

void writeCached(std::string_view kind, std::string_view identity, const std::string& bytes) {
    try {
        const fs::path entry = entryFor(kind, identity);
        makeFolders(entry.parent_path());
        writeFile(entry, sha256Of(bytes) + bytes);
        dropOldEntries(entry.parent_path());
    } catch (const std::runtime_error&) {
        // The caller has its result all the same.
    }
}

}  // namespace qs
