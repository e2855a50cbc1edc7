#pragma once

#include "cpu/workspace.h"
#include "graph/backend.h"

namespace qs::cpu {

/// Where a loaded graph's things lie, each by its node.
struct Memory {
    std::vector<float*> values;
    std::vector<uint8_t*> caches;
    std::vector<graph::Vectors<float>> vectors;
};

/// One node's part in a pass.
struct Step {
    const graph::Graph& graph;
    const graph::Limits& limits;
    const Memory& memory;
    const Workspace& workspace;
    graph::Value node;
    std::span<const graph::BatchToken> tokens;  ///< One for each row of the node's inputs.
    std::span<const float> hidden;
};

ScratchSize scratchOf(const graph::Graph& graph, const graph::Node& node, const graph::Limits& limits,
                      const KernelSet& kernels);

void runStep(const Step& step);

}  // namespace qs::cpu
