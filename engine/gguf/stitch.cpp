#include <algorithm>

#include "base/input_file.h"
#include "base/sha256.h"
#include "base/unnamed_file.h"
#include "gguf/diagnosis.h"
#include "gguf/source.h"

namespace qs::gguf {
namespace {

namespace fs = std::filesystem;

/// The segment of the package that `file` holds, as far as its length and sample tell. Where those do not
/// tell two segments apart, the whole file is hashed.
const Segment* identify(const Package& package, const std::shared_ptr<const InputFile>& file,
                        const Segment& expected) {
    const std::string sample =
        sampleOf(file->size(), [&](uint64_t offset, size_t size) { return file->read(offset, size); });
    const auto [first, last] = package.byLooks.equal_range({file->size(), sample});
    if (first == last) return nullptr;
    std::string digest = first->second->sha256;
    if (std::any_of(first, last, [&](const auto& alike) { return alike.second->sha256 != digest; })) {
        const MappedFile whole(file->path(), {{file}}, file->size());
        digest = sha256OfMapping(whole, whole.bytes(), [](uint64_t) {});
    }
    if (file->size() == expected.length && sample == expected.sample && digest == expected.sha256)
        return &expected;
    const auto found =
        std::find_if(first, last, [&](const auto& alike) { return alike.second->sha256 == digest; });
    return found == last ? nullptr : found->second;
}

/// Null if it is missing. Throws if it is anything but the segment.
std::shared_ptr<const InputFile> openSegment(const Package& package, const Segment& segment) {
    const fs::path path = package.path.parent_path() / segment.file;
    std::error_code absent;
    const fs::file_type type = fs::symlink_status(path, absent).type();
    if (type == fs::file_type::not_found) return nullptr;
    if (type == fs::file_type::symlink) {
        throw Error(
            "The segment {} is a symbolic link, which could lead outside the package's folder. Put the file "
            "itself there.",
            segment.file);
    }
    auto file = std::make_shared<const InputFile>(path, InputFile::Links::Refuse);
    const Segment* held = identify(package, file, segment);
    if (held == &segment) return file;
    if (held) {
        throw Error(
            "The segment {} holds the bytes of {}, so the segments are out of order. Give them their "
            "original names.",
            segment.file, held->file);
    }
    if (file->size() != segment.length) {
        throw Error(
            "The segment {} has {} bytes where it should have {}, so it is cut off or from another "
            "package. Get it again.",
            segment.file, file->size(), segment.length);
    }
    throw Error("The segment {} is corrupt or from another package. Get it again.", segment.file);
}

}  // namespace

Source stitch(const std::shared_ptr<const Package>& package, const PackedFile& file) {
    Source source{nullptr, package, &file};
    std::vector<MappedFile::Part> parts;
    std::vector<std::string> missing;
    for (const Segment& segment : file.segments) {
        Gap gap{segment.offset, segment.length, {}};
        try {
            if (auto opened = openSegment(*package, segment)) {
                parts.push_back({std::move(opened), segment.offset});
                continue;
            }
            missing.push_back(segment.file);
        } catch (const Error& error) {
            gap.cause = error.what();
        }
        source.gaps.push_back(std::move(gap));
    }
    for (Gap& gap : source.gaps) {
        if (!gap.cause.empty()) continue;
        gap.cause = message("Missing segments: {}. Put them beside the manifest, in {}.", listNames(missing),
                            folderOf(package->path).string());
    }
    source.mapping = std::make_shared<const MappedFile>(package->pathOf(file), std::move(parts), file.length);
    return source;
}

std::vector<Source> stitchAll(const std::shared_ptr<const Package>& package) {
    std::vector<Source> sources;
    sources.reserve(package->manifest.files.size());
    for (const PackedFile& file : package->manifest.files) sources.push_back(stitch(package, file));
    return sources;
}

}  // namespace qs::gguf
