#include "package/shards.h"

#include "base/arithmetic.h"
#include "base/output_file.h"
#include "base/steps.h"
#include "gguf/diagnosis.h"
#include "gguf/layout.h"
#include "gguf/shard.h"
#include "integrity/segments.h"
#include "package/rewrite.h"

namespace qs::package {
namespace {

namespace fs = std::filesystem;
using gguf::Value;

/// llama-gguf-split knows no other, so a source's own is not kept.
constexpr uint64_t shardAlignment = 32;

gguf::Metadata shardMetadata(const gguf::File& source, size_t index, size_t count) {
    gguf::Metadata metadata = index == 0 ? gguf::withoutSplitKeys(source.metadata()) : gguf::Metadata();
    if (gguf::alignmentOf(metadata) != shardAlignment) metadata.erase("general.alignment");
    metadata.set("split.no", Value::scalar(static_cast<uint16_t>(index)));
    metadata.set("split.tensors.count", Value::scalar(static_cast<int32_t>(source.tensors().size())));
    metadata.set("split.count", Value::scalar(static_cast<uint16_t>(count)));
    return metadata;
}

/// The size of a shard as it takes tensors.
struct Filling {
    uint64_t header = 0;
    uint64_t data = 0;
    size_t tensors = 0;

    Filling with(const gguf::Tensor& tensor) const {
        return {header + gguf::Writer::entryBytes(tensor), data + roundUp(tensor.bytes, shardAlignment),
                tensors + 1};
    }
    uint64_t bytes() const { return roundUp(header, shardAlignment) + data; }
};

Filling emptyShard(const gguf::File& source, size_t index) {
    return {gguf::Writer(shardMetadata(source, index, 0)).tableEnd()};
}

void requireRoomForEach(const gguf::File& source, const Filling& first, const Filling& later,
                        uint64_t maxBytes) {
    uint64_t needed = first.bytes();
    std::string largest = message("The metadata");
    for (const gguf::Tensor& tensor : source.tensors()) {
        if (later.with(tensor).bytes() <= needed) continue;
        needed = later.with(tensor).bytes();
        largest = message("The tensor {}", tensor.name);
    }
    if (needed <= maxBytes) return;
    throw Error(
        "{} needs a shard of {} bytes, and the limit is {}. Raise the limit, or pack the model, which can "
        "cut it anywhere.",
        largest, needed, maxBytes);
}

std::vector<Filling> fillShards(const gguf::File& source, const SplitOptions& options) {
    const uint64_t maxBytes = options.maxBytes.value_or(UINT64_MAX);
    const uint64_t maxTensors =
        options.maxTensors.value_or(options.maxBytes ? UINT64_MAX : defaultShardTensors);
    if (maxTensors == 0) throw Error("A shard must be allowed at least one tensor.");
    std::vector<Filling> shards = {emptyShard(source, 0)};
    const Filling later = emptyShard(source, 1);
    requireRoomForEach(source, shards[0], later, maxBytes);
    for (const gguf::Tensor& tensor : source.tensors()) {
        const Filling fuller = shards.back().with(tensor);
        if (fuller.bytes() <= maxBytes && fuller.tensors <= maxTensors &&
            (shards.size() > 1 || !options.metadataAlone)) {
            shards.back() = fuller;
        } else {
            shards.push_back(later.with(tensor));
        }
    }
    if (shards.size() > maxShards)
        throw Error("That would make {} shards, and the limit is {}. Make them larger.", shards.size(),
                    maxShards);
    return shards;
}

std::string prefixOf(const gguf::File& source, const fs::path& output) {
    const bool intoFolder = namesFolder(output);
    fs::path path = intoFolder ? output / source.shard(0).fileName() : output;
    std::string prefix = gguf::isNamedGguf(path) ? path.replace_extension() : path;
    const std::string oldMark = gguf::shardMark(0, std::ssize(source.shardPaths()));
    if (intoFolder && prefix.ends_with(oldMark)) prefix.resize(prefix.size() - oldMark.size());
    return prefix;
}

}  // namespace

SplitPlan planSplit(std::shared_ptr<const gguf::File> source, const fs::path& output,
                    const SplitOptions& options) {
    SplitPlan plan{std::move(source), {}, {}, options.existing, {}};
    const gguf::File& file = *plan.source;
    plan.notes = checkRewritable(file);
    if (file.tensors().empty())
        throw Error("{} holds no tensors, so there is nothing to split.", file.fileName());
    const std::vector<Filling> shards = fillShards(file, options);
    const std::string prefix = prefixOf(file, output);
    for (const Filling& shard : shards) {
        const fs::path path = prefix + gguf::shardMark(std::ssize(plan.shards), std::ssize(shards)) + ".gguf";
        file.refuseToOverwrite(path);
        plan.shards.push_back({path, shard.bytes()});
        plan.tensors.push_back(shard.tensors);
    }
    if (gguf::alignmentOf(file.metadata()) != shardAlignment)
        plan.notes.push_back(message("The shards are aligned to 32 bytes, which llama-gguf-split needs."));
    if (shards.size() == 1) plan.notes.push_back(message("The whole model fits in one shard."));
    noteObstacle(plan.shards, plan.existing, plan.notes);
    return plan;
}

void writeSplit(const SplitPlan& plan, const Progress& progress) {
    const gguf::File& source = *plan.source;
    checkOutputs(plan.shards, plan.existing);
    integrity::verifySegments(gguf::sourcesOf(source), progress);
    const OnStep onStep = stepsOf(progress, message("Writing the shards"), totalBytes(plan.shards));
    OutputSet outputs;
    std::span<const gguf::Tensor> rest = source.tensors();
    // Backwards, so that the first shard, by which programs open the set, is the last to appear.
    for (size_t index = plan.shards.size(); index-- > 0;) {
        source.refuseToOverwrite(plan.shards[index].path);
        OutputFile& file = outputs.add(plan.shards[index].path, plan.shards[index].bytes);
        writerOf(shardMetadata(source, index, plan.shards.size()), source, rest.last(plan.tensors[index]))
            .writeTo(file, onStep);
        file.finish();
        rest = rest.first(rest.size() - plan.tensors[index]);
    }
    progress.throwIfCancelled();
    outputs.commit();
}

MergePlan planMerge(std::shared_ptr<const gguf::File> source) {
    std::vector<std::string> notes = checkRewritable(*source);
    if (source->metadata().integer("split.count").value_or(0) < 1) {
        if (source->shard(0).package)
            throw Error("{} is in segments, not shards. Join the package to get it back.",
                        source->fileName());
        throw Error("{} is not a shard, so there is nothing to merge.", source->fileName());
    }
    const uint64_t bytes =
        writerOf(gguf::withoutSplitKeys(source->metadata()), *source, source->tensors()).fileBytes();
    const size_t shards = source->shardPaths().size();
    return {std::move(source), shards, bytes, std::move(notes)};
}

void writeMerge(const MergePlan& plan, const fs::path& output, const Progress& progress) {
    rewrite(*plan.source, gguf::withoutSplitKeys(plan.source->metadata()), output, progress);
}

}  // namespace qs::package
