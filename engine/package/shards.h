#pragma once

// Splitting and merging shards as llama.cpp has them; see docs/packages.md.

#include "base/progress.h"
#include "gguf/file.h"
#include "package/outputs.h"

namespace qs::package {

constexpr size_t defaultShardTensors = 128;
constexpr size_t maxShards = 2000;

/// With neither limit, a shard takes defaultShardTensors.
struct SplitOptions {
    std::optional<uint64_t> maxBytes = {};  ///< Of a whole shard, header included.
    std::optional<uint64_t> maxTensors = {};
    bool metadataAlone = false;  ///< Keeps tensors out of the first shard.
    Existing existing = Existing::Refuse;
};

struct SplitPlan {
    std::shared_ptr<const gguf::File> source;
    std::vector<PlannedFile> shards;
    std::vector<size_t> tensors;  ///< How many each shard takes, in the source's order.
    Existing existing = Existing::Refuse;
    std::vector<std::string> notes;
};

/// The shards are PREFIX-00001-of-0000N.gguf, where PREFIX is `output` without any ".gguf". If `output` is a
/// folder, they go there under the source's name.
SplitPlan planSplit(std::shared_ptr<const gguf::File> source, const std::filesystem::path& output,
                    const SplitOptions& options = {});
void writeSplit(const SplitPlan& plan, const Progress& progress = {});

struct MergePlan {
    std::shared_ptr<const gguf::File> source;
    size_t shards = 0;
    uint64_t bytes = 0;
    std::vector<std::string> notes;
};

/// Throws if `source` is not a whole set of shards.
MergePlan planMerge(std::shared_ptr<const gguf::File> source);
void writeMerge(const MergePlan& plan, const std::filesystem::path& output, const Progress& progress = {});

}  // namespace qs::package
