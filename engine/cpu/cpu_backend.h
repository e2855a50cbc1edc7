#pragma once

#include "cpu/kernel_set.h"
#include "graph/backend.h"

namespace qs::cpu {

class InputWatcher;

/// Runs graphs straight from the mapped weights.
class CpuBackend : public graph::Backend {
public:
    /// A `watcher` must outlive what is loaded.
    CpuBackend(int threads, const KernelSet& kernels, InputWatcher* watcher = nullptr)
        : threads_(threads), kernels_(kernels), watcher_(watcher) {}

    bool canMultiply(const quant::TypeInfo& type) const override;
    size_t cacheBytes(const graph::Node& node, const graph::Limits& limits) const override;
    graph::Footprint overhead(const graph::Graph& graph, const graph::Limits& limits) const override;
    std::unique_ptr<graph::Executor> load(graph::Graph graph, const graph::Plan& plan,
                                          const graph::Loading& loading) const override;

private:
    int threads_;
    const KernelSet& kernels_;
    InputWatcher* watcher_;
};

}  // namespace qs::cpu
