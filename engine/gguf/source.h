#pragma once

#include <map>
#include <optional>

#include "base/mapped_file.h"
#include "gguf/manifest.h"

namespace qs::gguf {

/// A manifest that has been read from `path`.
struct Package {
    std::filesystem::path path;
    Manifest manifest;
    /// The segments by their length and sample, which is all that opening looks at.
    std::multimap<std::pair<uint64_t, std::string>, const Segment*> byLooks = {};

    /// What opens `file`: the manifest's path for its first file, and MANIFEST#NAME for the others.
    std::filesystem::path pathOf(const PackedFile& file) const;
};

/// Bytes that a missing or wrong segment should have given.
struct Gap {
    uint64_t offset = 0;
    uint64_t length = 0;
    std::string cause;
};

/// The bytes of one file, which lies on the disk by itself or in the segments of a package.
struct Source {
    std::shared_ptr<const MappedFile> mapping = {};
    std::shared_ptr<const Package> package = {};
    const PackedFile* packed = nullptr;  ///< In `package`.
    std::vector<Gap> gaps = {};          ///< In order. They read as zeros.

    std::string fileName() const;
    /// The causes of the gaps as one text; empty if there are none.
    std::string gapCauses() const;
    /// The file of that name in the same folder, of the disk or the package, if there is one.
    std::optional<Source> sibling(const std::string& name) const;
    /// Throws if `output` is the file or any part of its package, under any name or link.
    void refuseToOverwrite(const std::filesystem::path& output) const;
};

/// Maps a file, or the one that a manifest or MANIFEST#NAME stands for.
Source openSource(const std::filesystem::path& path);

/// Maps a packed file's segments side by side, after checking the length and the sample of each.
Source stitch(const std::shared_ptr<const Package>& package, const PackedFile& file);

/// Each of the package's files.
std::vector<Source> stitchAll(const std::shared_ptr<const Package>& package);

/// The manifest of MANIFEST#NAME. Any other path, and one that exists as it is, comes back unchanged.
std::filesystem::path pathOnDisk(const std::filesystem::path& path);

}  // namespace qs::gguf
