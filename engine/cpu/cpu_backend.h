#pragma once

#include "cpu/kernel_set.h"
#include "graph/backend.h"

namespace qs::cpu {

/// Runs graphs straight from the mapped weights.
class CpuBackend : public graph::Backend {
public:
    CpuBackend(int threads, const KernelSet& kernels) : threads_(threads), kernels_(kernels) {}

    bool canMultiply(const quant::TypeInfo& type) const override;
    size_t cacheBytes(const graph::Node& node, const graph::Limits& limits) const override;
    graph::Footprint overhead(const graph::Graph& graph, const graph::Limits& limits) const override;
    std::unique_ptr<graph::Executor> load(graph::Graph graph, const graph::Plan& plan,
                                          const graph::Loading& loading) const override;

private:
    int threads_;
    const KernelSet& kernels_;
};

}  // namespace qs::cpu
