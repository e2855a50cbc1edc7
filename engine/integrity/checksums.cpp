#include "integrity/checksums.h"

#include <algorithm>
#include <mutex>

#include "base/parallel.h"
#include "base/sha256.h"
#include "gguf/shard.h"
#include "integrity/segments.h"

namespace qs::integrity {

Checksums knownChecksums(const gguf::File& file, const Checksums& known) {
    Checksums checksums(file.shardPaths().size());
    for (size_t index = 0; index < checksums.size(); ++index) {
        const gguf::Shard& shard = file.shard(index);
        const std::string stamp = shard.mapping->currentStamp();
        const bool isKnown = index < known.size() && known[index].stamp == stamp;
        checksums[index] = {shard.fileName(), shard.mapping->bytes().size(),
                            isKnown ? known[index].sha256 : "", stamp};
    }
    file.throwIfChanged();
    return checksums;
}

Checksums computeChecksums(const gguf::File& file, const Progress& progress, const Checksums& known) {
    Checksums checksums = knownChecksums(file, known);
    uint64_t total = 0;
    for (const Checksum& checksum : checksums) total += checksum.sha256.empty() ? checksum.bytes : 0;

    const std::string stage = message("Computing the SHA-256 of {}", file.fileName());
    std::mutex reporting;
    uint64_t done = 0;
    parallelFor(checksums.size(), [&](size_t index) {
        Checksum& checksum = checksums[index];
        if (!checksum.sha256.empty()) return;
        const gguf::Shard& shard = file.shard(index);
        const MappedFile& mapping = *shard.mapping;
        const OnStep onStep = [&](uint64_t bytes) {
            const std::lock_guard lock(reporting);
            progress.update(stage, done += bytes, total);
        };
        if (shard.packed) verifySegments(shard, onStep);
        checksum.sha256 =
            shard.packed ? shard.packed->sha256 : sha256OfMapping(mapping, mapping.bytes(), onStep);
        if (mapping.currentStamp() != checksum.stamp) {
            throw Error("{} changed on disk while it was being read. Try again.", checksum.fileName);
        }
    });
    return checksums;
}

size_t missingShards(const gguf::File& file) {
    const gguf::Value* count = file.metadata().find("split.count");
    if (!count || count->isArray() || !count->holdsIntegers()) return 0;
    const double missing = count->number() - static_cast<double>(file.shardPaths().size());
    return static_cast<size_t>(std::clamp<double>(missing, 0, INT32_MAX));
}

std::string checksumLines(const Checksums& checksums) {
    std::string lines;
    for (const Checksum& checksum : checksums)
        lines += fmt::format("{}  {}\n", checksum.sha256, checksum.fileName);
    return lines;
}

}  // namespace qs::integrity
