#pragma once

#include <functional>

#include "runtime/mapped_weights.h"
#include "runtime/pipeline.h"
#include "runtime/setup.h"
#include "runtime/timeline.h"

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
    /// Of the hidden states that it starts from; 0 if it starts from tokens.
    int hiddenWidth() const { return hiddenWidth_; }

    /// One forward pass. Gives a row for each token marked as an output, valid until the next pass.
    /// A token overwrites its position in the cache, and whatever lay after it no longer counts. To go back,
    /// ask rewind() first: not every cache can.
    std::span<float> run(const graph::Batch& batch, const std::stop_token& stop = {});

    /// Called after each batch with the number of tokens done and that batch's output rows.
    using BatchDone = std::function<void(int done, std::span<float> rows)>;
    enum class Outputs { None, Last, All };

    /// Runs any number of tokens in sequence 0 from `position` on, in batches. Gives the last batch's rows.
    /// Within a batch, `onAdvance` is told how many tokens the work so far amounts to.
    std::span<float> feed(std::span<const int32_t> tokens, int position, Outputs outputs = Outputs::Last,
                          const BatchDone& onBatch = {}, const std::stop_token& stop = {},
                          const std::function<void(int done)>& onAdvance = {});

    /// Runs one small batch in sequence 0 whose last `guesses` tokens may be wrong, so that rewind() need not
    /// go back further than to its start. Gives rows for those and the token before them.
    std::span<float> tryOut(std::span<const int32_t> tokens, int position, int guesses,
                            const std::stop_token& stop = {});
    /// The most tokens for that.
    int longestTrial() const { return std::min(cpu::smallBatch, limits_.outputs); }

    /// Has the CPU tell how long each node of the passes from now on takes.
    void profile(graph::NodeTimer timer) { timer_ = std::move(timer); }

    // The rest is about sequence 0, and ends the life of the last pass's rows.

    /// Makes ready to go on from `position`, or else from as little before it as can be. Says from where.
    int rewind(int position);
    bool hasRecurrentState() const { return timeline_.hasRecurrentState(); }
    bool keepsCheckpoints() const { return timeline_.keepsCheckpoints(); }
    /// Sees to it that rewind() can come back to `position`, which is the next to run.
    void markTurn(int position) { checkpoint(position, Timeline::Occasion::Turn); }

    /// A copy in RAM of all that the caches hold of the first `positions`.
    struct Saved {
        int positions;
        std::shared_ptr<const Pages> caches;
        Timeline timeline;
    };
    uint64_t savedBytes(int positions) const;
    Saved save(int positions);
    void restore(const Saved& saved);

private:
    void load(Placement placement, const Progress& progress);
    void checkpoint(int position, Timeline::Occasion occasion);
    std::shared_ptr<const Pages> copyOut(graph::CachePart part);
    void validate(const graph::Batch& batch) const;

    std::shared_ptr<const Model> model_;
    int hiddenWidth_ = 0;
    graph::Limits limits_;
    Setup setup_;
    std::optional<MappedWeights> weights_;
    std::optional<Pipeline> pipeline_;
    Timeline timeline_;
    std::vector<graph::BatchToken> batch_;
    graph::NodeTimer timer_;

    /// Recurrent state as it was before the last pass, if that had guesses.
    struct Trial {
        int position;
        Timeline timeline;
    };
    std::optional<Trial> trial_;
    std::optional<Pages> trialCopy_;
};

}  // namespace qs::runtime
