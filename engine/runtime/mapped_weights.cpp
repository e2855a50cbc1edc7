#include "runtime/mapped_weights.h"

#include <algorithm>

#include "gguf/shard.h"

namespace qs::runtime {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr size_t warmingStep = 8 << 20;

const uint8_t* endOf(Bytes bytes) {
    return bytes.data() + bytes.size();
}

template <class Action>
void forEachShard(const gguf::File& file, const Action& action) {
    for (size_t index = 0, count = file.shardPaths().size(); index < count; ++index)
        action(file.shard(index));
}

}  // namespace

MappedWeights::MappedWeights(const gguf::File& file, std::vector<Bytes> needed, Residency residency)
    : file_(file), needed_(std::move(needed)), residency_(residency) {
    if (residency == Residency::Locked) lock_.emplace(needed_);
}

void MappedWeights::release(Bytes bytes) const {
    const uint8_t* from = bytes.data();
    const auto releaseUpTo = [&](const uint8_t* to) {
        if (to <= from) return;
        forEachShard(file_, [&](const gguf::Shard& shard) { shard.mapping->release({from, to}); });
    };
    auto kept = std::partition_point(needed_.begin(), needed_.end(),
                                     [&](Bytes range) { return endOf(range) <= from; });
    for (; kept != needed_.end() && kept->data() < endOf(bytes); ++kept) {
        releaseUpTo(kept->data());
        from = std::max(from, endOf(*kept));
    }
    releaseUpTo(endOf(bytes));
}

void MappedWeights::releaseRest() const {
    forEachShard(file_, [&](const gguf::Shard& shard) {
        const Bytes all = shard.mapping->bytes();
        release(all.subspan(std::min<uint64_t>(shard.dataStart, all.size())));
    });
}

void MappedWeights::warm(const Progress& progress) const {
    if (residency_ == Residency::OnDemand) return;
    const std::string stage = message("Reading weights into RAM");
    uint64_t total = 0;
    for (const Bytes range : needed_) total += range.size();
    uint64_t done = 0;
    for (Bytes range : needed_) {
        while (!range.empty()) {
            progress.update(stage, done, total);
            const Bytes step = range.first(std::min(warmingStep, range.size()));
            bringIntoRam(step);
            range = range.subspan(step.size());
            done += step.size();
        }
    }
}

}  // namespace qs::runtime
