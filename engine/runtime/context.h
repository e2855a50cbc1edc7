#pragma once

#include <functional>

#include "cpu/dispatch.h"
#include "graph/plan.h"
#include "runtime/context_options.h"
#include "runtime/model.h"

namespace qs::runtime {

/// The length of a context whose options name none.
int defaultLength(const Model& model);
/// Throws if a weight has a type that the backend cannot compute with.
void requireKernels(const graph::Graph& graph, const graph::Backend& backend);

/// A model with its cache and scratch memory. Use it from one thread at a time.
class Context {
public:
    /// Throws if an option is out of range or the memory is not there.
    Context(std::shared_ptr<const Model> model, const ContextOptions& options, models::LayerRange range = {},
            const cpu::KernelSet& kernels = cpu::defaultKernelSet());

    const Model& model() const { return *model_; }
    const graph::Plan& plan() const { return plan_; }
    int threads() const { return threads_; }
    graph::Footprint allocated() const { return executor_->allocated(); }

    /// One forward pass. Gives a row for each token marked as an output, valid until the next pass.
    /// A token overwrites its position in the cache, and whatever lay after it no longer counts.
    std::span<float> run(const graph::Batch& batch, const std::stop_token& stop = {});

    /// Called after each batch with the number of tokens done and that batch's output rows.
    using BatchDone = std::function<void(int done, std::span<float> rows)>;
    enum class Outputs { Last, All };

    /// Runs any number of tokens in sequence 0 from `position` on, in batches. Gives the last batch's rows.
    std::span<float> feed(std::span<const int32_t> tokens, int position, Outputs outputs = Outputs::Last,
                          const BatchDone& onBatch = {}, const std::stop_token& stop = {});

private:
    void validate(const graph::Batch& batch) const;

    std::shared_ptr<const Model> model_;
    bool startsFromHidden_;
    int threads_;
    graph::Plan plan_;
    std::unique_ptr<graph::Executor> executor_;
    std::vector<graph::BatchToken> batch_;
};

}  // namespace qs::runtime
