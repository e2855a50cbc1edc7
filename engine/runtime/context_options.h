#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "graph/cache_types.h"

namespace qs::runtime {

/// How the weights that the CPU reads come into RAM: as they are first used, all at load, or for good.
enum class Residency : uint8_t { OnDemand, Warm, Locked };

/// The longest context that is chosen for options that name none.
constexpr int defaultLength(int trainedContext) {
    return std::min(trainedContext, 8192);
}

/// A LoRA adapter, and how much of its change is applied.
struct AdapterChoice {
    std::filesystem::path path;
    float scale = 1;
    bool operator==(const AdapterChoice&) const = default;
};

/// Where guesses at a reply's next tokens come from; see docs/speculation.md.
struct Drafting {
    bool ngrams = true;
    bool predictionLayer = false;      ///< The file's multi-token-prediction layer.
    std::filesystem::path model = {};  ///< A small model with the same vocabulary, in place of that layer.

    bool any() const { return ngrams || usesModel(); }
    bool usesModel() const { return predictionLayer || !model.empty(); }
    bool operator==(const Drafting&) const = default;
};

struct ContextOptions {
    int length = 0;  ///< Tokens; 0 takes the model's trained length, up to 8,192 and as far as it fits.
    int batch = 512;
    int threads = 0;  ///< 0 takes the usable cores.
    int sequences = 1;
    int outputs = 1;  ///< The most tokens of one batch whose results may be asked for.
    graph::CacheTypes cache = {};
    /// The last layers go to the GPU, and the output layer counts as one. More than there are means all, and
    /// none given means as many as fit.
    std::optional<int> gpuLayers = {};
    std::optional<int> device = {};  ///< If none is given, the best one that is not software.
    Residency residency = Residency::OnDemand;
    /// The experts of the first so many layers stay on the CPU, wherever the rest of those layers is. None
    /// given means as few as must where `gpuLayers` is open too, and else 0.
    std::optional<int> cpuExperts = {};
    std::vector<AdapterChoice> adapters = {};
    bool keepsCheckpoints = true;  ///< Where the caches cannot simply go back; see Timeline.
    Drafting drafting = {};

    bool operator==(const ContextOptions&) const = default;
};

}  // namespace qs::runtime
