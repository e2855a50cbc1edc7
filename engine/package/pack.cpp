#include "package/pack.h"

#include <algorithm>
#include <unordered_set>

#include "base/arithmetic.h"
#include "base/output_file.h"
#include "base/sha256.h"
#include "integrity/segments.h"
#include "package/contents.h"

namespace qs::package {
namespace {

namespace fs = std::filesystem;

constexpr size_t maxModelIdBytes = 1000;

size_t countSegments(uint64_t length, uint64_t segmentBytes) {
    return std::max<uint64_t>(divideUp(length, segmentBytes), 1);
}

void checkLimits(const Contents& contents, uint64_t segmentBytes) {
    if (contents.items.size() > gguf::maxPackedFiles)
        throw Error("That is {} files, and a package holds at most {}.", contents.items.size(),
                    gguf::maxPackedFiles);
    size_t segments = 0;
    for (const Contents::Item& item : contents.items)
        segments += countSegments(item.source.mapping->bytes().size(), segmentBytes);
    if (segments > gguf::maxSegments)
        throw Error("That would make {} segments, and the limit is {}. Make them larger.", segments,
                    gguf::maxSegments);
}

gguf::PackedFile layOut(const Contents::Item& item, uint64_t segmentBytes,
                        std::unordered_set<std::string>& taken) {
    gguf::PackedFile file{item.name, item.kind, item.source.mapping->bytes().size()};
    // Segments lie in one folder, as many channels have no others.
    std::string stem = item.name;
    std::ranges::replace(stem, '/', '_');
    const size_t count = countSegments(file.length, segmentBytes);
    for (size_t index = 0; index < count; ++index) {
        const uint64_t offset = index * segmentBytes;
        file.segments.push_back(
            {stem + gguf::segmentEnding(index, count), offset, std::min(segmentBytes, file.length - offset)});
    }
    for (const std::string& name : {file.name, file.segments[0].file}) {
        if (const std::string why = gguf::whyUnfitName(name); !why.empty())
            throw Error("{} cannot be packed: the name \"{}\" {}. Rename it.",
                        item.source.mapping->path().string(), name, why);
    }
    if (!taken.insert(stem).second)
        throw Error("The segments of {} would be named like another file's. Rename it.", item.name);
    return file;
}

/// The manifest's size once it has its digests.
uint64_t manifestBytes(gguf::Manifest manifest) {
    const std::string digest = sha256Of("");
    for (gguf::PackedFile& file : manifest.files) {
        file.sha256 = digest;
        for (gguf::Segment& segment : file.segments) segment.sha256 = segment.sample = digest;
    }
    return gguf::manifestText(manifest).size();
}

void refuseToOverwriteSources(const PackPlan& plan) {
    for (const PlannedFile& output : plan.outputs) {
        std::error_code absent;
        if (!fs::exists(output.path, absent)) continue;
        for (const gguf::Source& source : plan.sources) source.refuseToOverwrite(output.path);
    }
}

/// Returns `layout` with its digests.
gguf::PackedFile cut(const MappedFile& source, const gguf::PackedFile& layout,
                     std::span<OutputFile* const> segments, const OnStep& onStep) {
    gguf::PackedFile file =
        integrity::hashSegments(source, layout, onStep, [&](size_t index, std::span<const uint8_t> piece) {
            segments[index]->write(piece.data(), piece.size());
            if (segments[index]->written() == layout.segments[index].length) segments[index]->finish();
        });
    for (gguf::Segment& segment : file.segments) {
        segment.sample = gguf::sampleOf(segment.length, [&](uint64_t offset, size_t size) {
            return std::string(source.text().substr(segment.offset + offset, size));
        });
        source.release(source.bytes().subspan(segment.offset, segment.length));
    }
    source.throwIfChanged();
    return file;
}

void checkJoined(const gguf::PackedFile& file, std::span<OutputFile* const> segments, const OnStep& onStep) {
    Sha256 joined;
    for (OutputFile* segment : segments) {
        segment->readBack([&](std::span<const uint8_t> piece) {
            joined.add(piece);
            onStep(piece.size());
        });
    }
    if (joined.finish() == file.sha256) return;
    throw Error(
        "The segments of {} did not read back as they were written, so none was kept. Check the disk, or use "
        "another.",
        file.name);
}

}  // namespace

PackPlan planPack(const fs::path& source, const fs::path& folder, const PackOptions& options) {
    if (options.segmentBytes < minSegmentBytes)
        throw Error("A segment takes at least {} bytes, so that it can be mapped beside the next.",
                    minSegmentBytes);
    const uint64_t segmentBytes =
        std::min(options.segmentBytes, uint64_t{1} << 62) / minSegmentBytes * minSegmentBytes;
    std::error_code absent;
    if (fs::exists(folder, absent) && !fs::is_directory(folder, absent))
        throw Error("{} is a file. Name a folder for the package.", folder.string());
    Contents contents = gatherContents(source, folder, options);
    checkLimits(contents, segmentBytes);

    PackPlan plan{folder, {}, {}, {}, options.existing, std::move(contents.notes)};
    plan.manifest.modelId =
        (options.modelId.empty() ? contents.modelId : options.modelId).substr(0, maxModelIdBytes);
    std::unordered_set<std::string> taken;
    for (const Contents::Item& item : contents.items) {
        plan.sources.push_back(item.source);
        for (const gguf::Segment& segment :
             plan.manifest.files.emplace_back(layOut(item, segmentBytes, taken)).segments)
            plan.outputs.push_back({folder / segment.file, segment.length});
    }
    plan.outputs.push_back({folder / gguf::manifestName, manifestBytes(plan.manifest)});
    if (plan.outputs.back().bytes > options.segmentBytes)
        plan.notes.push_back(
            message("The manifest, at {} bytes, is larger than a segment.", plan.outputs.back().bytes));
    refuseToOverwriteSources(plan);
    noteObstacle(plan.outputs, plan.existing, plan.notes);
    return plan;
}

gguf::Manifest writePack(const PackPlan& plan, const Progress& progress) {
    refuseToOverwriteSources(plan);
    checkOutputs(plan.outputs, plan.existing);
    integrity::verifySegments(plan.sources, progress);
    OutputSet outputs;
    std::vector<OutputFile*> files;
    files.reserve(plan.outputs.size());
    for (const PlannedFile& output : plan.outputs) files.push_back(&outputs.add(output.path, output.bytes));

    gguf::Manifest manifest = plan.manifest;
    const auto forEachFile = [&](const std::string& stage, const auto& work) {
        const OnStep onStep = stepsOf(progress, stage, totalBytes(plan.outputs) - plan.outputs.back().bytes);
        for (size_t index = 0, first = 0; index < manifest.files.size(); ++index) {
            const size_t count = manifest.files[index].segments.size();
            work(index, std::span(files).subspan(first, count), onStep);
            first += count;
        }
    };
    forEachFile(message("Writing the segments"), [&](size_t index, auto segments, const OnStep& onStep) {
        manifest.files[index] = cut(*plan.sources[index].mapping, manifest.files[index], segments, onStep);
    });
    forEachFile(message("Hashing the joined segments"),
                [&](size_t index, auto segments, const OnStep& onStep) {
                    checkJoined(manifest.files[index], segments, onStep);
                });
    files.back()->write(gguf::manifestText(manifest));
    progress.throwIfCancelled();
    outputs.commit();
    return manifest;
}

}  // namespace qs::package
