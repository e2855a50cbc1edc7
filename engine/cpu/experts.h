#pragma once

#include <span>

#include "cpu/workspace.h"
#include "graph/graph.h"

namespace qs::cpu {

/// One token's row of a Route, from its scores.
void pickExperts(const graph::Route& op, std::span<const float> scores, graph::Vectors<float> vectors,
                 float* out);

struct ExpertsData {
    const float* input;
    const float* route;
    int used;
    graph::Vectors<float> biases;
    const float* residual;  ///< May be null.
    float* out;
    int tokens;
};

ScratchSize expertsScratch(const graph::Experts& op, int used, int maxTokens, const KernelSet& kernels);

void runExperts(const graph::Experts& op, const ExpertsData& data, const Workspace& workspace);

}  // namespace qs::cpu
