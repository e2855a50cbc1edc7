#include "integrity/segments.h"

#include "base/parallel.h"
#include "base/sha256.h"
#include "gguf/diagnosis.h"
#include "gguf/shard.h"

namespace qs::integrity {

gguf::PackedFile hashSegments(const MappedFile& mapping, gguf::PackedFile layout, const OnStep& onStep,
                              const SegmentSink& sink) {
    Sha256 whole;
    for (size_t index = 0; index < layout.segments.size(); ++index) {
        gguf::Segment& segment = layout.segments[index];
        Sha256 part;
        mapping.stream(mapping.bytes().subspan(segment.offset, segment.length),
                       [&](std::span<const uint8_t> piece) {
                           // In step, so that a file larger than RAM comes from the disk once.
                           parallelFor(sink ? 3 : 2, [&](size_t task) {
                               if (task == 2) return sink(index, piece);
                               (task == 0 ? whole : part).add(piece);
                           });
                           onStep(piece.size());
                       });
        segment.sha256 = part.finish();
    }
    layout.sha256 = whole.finish();
    return layout;
}

void verifySegments(const gguf::Source& source, const OnStep& onStep, const SegmentSink& sink) {
    const gguf::PackedFile& expected = *source.packed;
    if (!source.gaps.empty()) throw Error("{}", source.gapCauses());
    const gguf::PackedFile found = hashSegments(*source.mapping, expected, onStep, sink);
    std::vector<std::string> corrupt;
    for (size_t index = 0; index < found.segments.size(); ++index) {
        if (found.segments[index].sha256 != expected.segments[index].sha256)
            corrupt.push_back(expected.segments[index].file);
    }
    if (!corrupt.empty()) {
        throw Error("Corrupt segments, whose SHA-256 is not the manifest's: {}. Get them again.",
                    gguf::listNames(corrupt));
    }
    if (found.sha256 != expected.sha256) {
        throw Error(
            "The segments of {} are sound, but together they do not have its SHA-256, so the manifest is "
            "damaged. Get it again.",
            expected.name);
    }
}

void verifySegments(std::span<const gguf::Source> sources, const Progress& progress) {
    uint64_t total = 0;
    for (const gguf::Source& source : sources) total += source.packed ? source.packed->length : 0;
    const OnStep onStep = stepsOf(progress, message("Checking the segments"), total);
    std::vector<std::string> problems;
    for (const gguf::Source& source : sources) {
        try {
            if (source.packed) verifySegments(source, onStep);
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            problems.emplace_back(error.what());
        }
    }
    if (!problems.empty()) throw Error("{}", gguf::listProblems(problems));
}

Checksums verifyWithCompanions(const gguf::File& file, const Progress& progress) {
    const auto& package = file.shard(0).package;
    if (!package || package->path != file.path()) return computeChecksums(file, progress);
    Checksums checksums = knownChecksums(file, {});
    verifySegments(gguf::stitchAll(package), progress);
    for (size_t index = 0; index < checksums.size(); ++index)
        checksums[index].sha256 = file.shard(index).packed->sha256;
    return computeChecksums(file, progress, checksums);
}

}  // namespace qs::integrity
