#pragma once

// The manifest of a segment package; its format is in docs/packages.md.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace qs::gguf {

constexpr std::string_view manifestName = "manifest.json";
constexpr size_t maxPackedFiles = 2000;
constexpr size_t maxSegments = 10'000;

struct Segment {
    std::string file;     ///< In the manifest's folder.
    uint64_t offset = 0;  ///< In the packed file.
    uint64_t length = 0;
    std::string sha256 = {};
    std::string sample = {};  ///< See sampleOf().
};

struct PackedFile {
    std::string name;  ///< A relative path, with slashes.
    /// "model", "projector", "adapter", "imatrix", "shard" after a set's first, or "other".
    std::string kind;
    uint64_t length = 0;
    std::string sha256 = {};
    std::vector<Segment> segments = {};  ///< At least one.
};

struct Manifest {
    std::string modelId;
    std::vector<PackedFile> files;  ///< The first is what the manifest opens as.

    const PackedFile* find(std::string_view name) const;
};

/// Whether a file of this content means to be a manifest, sound or not.
bool isManifest(std::string_view text);
/// Throws for anything that breaks the format's rules or limits. `source` names the text in messages.
Manifest parseManifest(std::string_view text, const std::string& source);
std::string manifestText(const Manifest& manifest);

/// Empty if a package may hold a file by this relative path; otherwise why not.
std::string whyUnfitName(std::string_view name);

/// ".part01of12", for the index 0.
std::string segmentEnding(size_t index, size_t count);

/// A digest of a few places in a segment of `length` bytes, which is cheap enough to check at every opening.
std::string sampleOf(uint64_t length, const std::function<std::string(uint64_t offset, size_t size)>& read);

}  // namespace qs::gguf
