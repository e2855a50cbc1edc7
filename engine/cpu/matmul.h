#pragma once

#include "cpu/workspace.h"
#include "graph/ops.h"

namespace qs::cpu {

struct MatMulData {
    const float* input;
    const float* bias;      ///< May be null.
    const float* gateBias;  ///< May be null.
    const float* residual;  ///< May be null.
    float* out;
    int tokens;
};

ScratchSize matMulScratch(const graph::MatMul& op, int maxTokens, const KernelSet& kernels);

void runMatMul(const graph::MatMul& op, const MatMulData& data, const Workspace& workspace);

}  // namespace qs::cpu
