#include "compare/kept.h"

#include "base/cache_records.h"
#include "gguf/shard.h"

namespace qs::compare {
namespace {

/// Raise it when a record or the way of scoring changes.
constexpr int formatVersion = 1;
constexpr std::string_view scoresKind = "quality";
constexpr std::string_view speedKind = "variant-speed";

/// Backends and batch sizes round differently, which shows in the divergence of a precise variant.
std::string identityOf(const Variant& variant, const runtime::ContextOptions& options) {
    return fmt::format("{} {} {} {} {} {} {}{}\n", formatVersion, cacheText(variant.cache),
                       cpu::defaultKernelSet().name, options.batch, options.gpuLayers.value_or(-1),
                       options.cpuExperts.value_or(-1), options.device.value_or(-1),
                       gguf::stampsOf(*variant.file));
}

}  // namespace

Kept::Kept(const Variant& reference, const Variant& variant, const std::string& textHash,
           const runtime::ContextOptions& options)
    : scoresIdentity_(identityOf(reference, options) + identityOf(variant, options) + textHash),
      speedIdentity_(fmt::format("{}{} {}", identityOf(variant, options), options.threads, options.length)) {}

Scores Kept::scores() const {
    return readRecords<TokenScore>(scoresKind, scoresIdentity_);
}

void Kept::keep(const Scores& scores) const {
    writeRecords<TokenScore>(scoresKind, scoresIdentity_, scores);
}

std::optional<RunSpeed> Kept::speed() const {
    const auto records = readRecords<RunSpeed>(speedKind, speedIdentity_);
    return records.empty() ? std::nullopt : std::optional(records.front());
}

void Kept::keep(const RunSpeed& speed) const {
    writeRecords<RunSpeed>(speedKind, speedIdentity_, {&speed, 1});
}

}  // namespace qs::compare
