#pragma once

#include <fstream>
#include <set>

#include "package/pack.h"
#include "support/raw_gguf.h"
#include "support/support.h"

namespace qs::test {

/// Packs with the smallest segments, and returns the manifest's path.
inline std::filesystem::path packSmall(const std::filesystem::path& source,
                                       const std::filesystem::path& folder,
                                       package::PackOptions options = {}) {
    options.segmentBytes = package::minSegmentBytes;
    package::writePack(package::planPack(source, folder, options));
    return folder / gguf::manifestName;
}

inline std::string projectorBytes(const std::string& name) {
    return RawGguf()
        .label("general.architecture", "clip")
        .label("general.name", name)
        .floats("mm.0.bias", {1, 2})
        .bytes();
}

/// Changes one byte in place.
inline void flipByte(const std::filesystem::path& path, uint64_t offset) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(static_cast<std::streamoff>(offset)).peek();
    file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(~byte));
}

/// Everything under `folder`, hidden or not, in order and with spaces between.
inline std::string listing(const std::filesystem::path& folder) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        names.insert(entry.path().lexically_relative(folder));
    std::string text;
    for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
    return text;
}

}  // namespace qs::test
