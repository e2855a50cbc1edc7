#pragma once

#include <functional>

#include "runtime/mapped_weights.h"
#include "runtime/pipeline.h"
#include "runtime/setup.h"

namespace qs::runtime {

/// A model with its cache and scratch memory. Use it from one thread at a time.
class Context {
public:
    /// Decides what the options leave open. Throws an Error if an option is out of range or cannot be met,
    /// and a vulkan::DeviceFailure if the GPU fails and layers on it were asked for.
    Context(std::shared_ptr<const Model> model, const ContextOptions& options, models::LayerRange range = {},
            const cpu::KernelSet& kernels = cpu::defaultKernelSet(), const Progress& progress = {});

    const Model& model() const { return *model_; }
    const graph::Limits& limits() const { return limits_; }
    const Setup& setup() const { return setup_; }

    /// One forward pass. Gives a row for each token marked as an output, valid until the next pass.
    /// A token overwrites its position in the cache, and whatever lay after it no longer counts.
    std::span<float> run(const graph::Batch& batch, const std::stop_token& stop = {});

    /// Called after each batch with the number of tokens done and that batch's output rows.
    using BatchDone = std::function<void(int done, std::span<float> rows)>;
    enum class Outputs { Last, All };

    /// Runs any number of tokens in sequence 0 from `position` on, in batches. Gives the last batch's rows.
    /// Within a batch, `onAdvance` is told how many tokens the work so far amounts to.
    std::span<float> feed(std::span<const int32_t> tokens, int position, Outputs outputs = Outputs::Last,
                          const BatchDone& onBatch = {}, const std::stop_token& stop = {},
                          const std::function<void(int done)>& onAdvance = {});

    /// What the first `positions` of sequence 0 take in the cache, and a copy of those to or from RAM.
    size_t cacheBytes(int positions) const { return pipeline_->cacheBytes(positions); }
    void copyCache(graph::CacheCopy way, int positions, uint8_t* memory) {
        pipeline_->copyCache(way, positions, memory);
    }

private:
    void load(Placement placement, const Progress& progress);
    void validate(const graph::Batch& batch) const;

    std::shared_ptr<const Model> model_;
    bool startsFromHidden_;
    graph::Limits limits_;
    Setup setup_;
    std::optional<MappedWeights> weights_;
    std::optional<Pipeline> pipeline_;
    std::vector<graph::BatchToken> batch_;
};

}  // namespace qs::runtime
