#pragma once

// Segment packages; see docs/packages.md. gguf::File::open opens one.

#include "base/progress.h"
#include "gguf/source.h"
#include "package/outputs.h"

namespace qs::package {

constexpr uint64_t defaultSegmentBytes = 240'000'000;
constexpr uint64_t minSegmentBytes = MappedFile::partAlignment;

struct PackOptions {
    uint64_t segmentBytes = defaultSegmentBytes;  ///< At most: it is rounded down to a multiple of 64 KiB.
    std::vector<std::filesystem::path> companions = {};
    bool findCompanions = true;  ///< Takes along the model's projectors from its folder.
    std::string modelId = {};    ///< Empty for the model's name, or the folder's.
    Existing existing = Existing::Refuse;
};

struct PackPlan {
    std::filesystem::path folder;
    gguf::Manifest manifest;            ///< Without its digests.
    std::vector<PlannedFile> outputs;   ///< The segments in order, then the manifest.
    std::vector<gguf::Source> sources;  ///< One for each of the manifest's files.
    Existing existing = Existing::Refuse;
    std::vector<std::string> notes;
};

/// `source` is a GGUF file, any of its shards, or a folder of models. Reads only headers.
PackPlan planPack(const std::filesystem::path& source, const std::filesystem::path& folder,
                  const PackOptions& options = {});
/// Reads the segments back from the disk, and names them only if together they hash as the source does.
gguf::Manifest writePack(const PackPlan& plan, const Progress& progress = {});

struct JoinPlan {
    std::vector<gguf::Source> sources;  ///< The packed files.
    std::vector<PlannedFile> outputs;   ///< One for each of them.
    bool intoFolder = false;
    Existing existing = Existing::Refuse;
    std::vector<std::string> notes;
};

/// `manifest` may be MANIFEST#NAME, for that file and its shards alone. `output` is the file to write if
/// there is only one, or if it ends in ".gguf"; otherwise it is a folder for them all.
JoinPlan planJoin(const std::filesystem::path& manifest, const std::filesystem::path& output,
                  Existing existing = Existing::Refuse);
/// Checks every segment's SHA-256 and every file's, and names the outputs only if all agree.
void writeJoin(const JoinPlan& plan, const Progress& progress = {});

}  // namespace qs::package
