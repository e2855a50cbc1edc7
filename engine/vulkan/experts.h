#pragma once

#include "vulkan/matmul.h"
#include "vulkan/residence.h"

namespace qs::vulkan {

/// Scratch memory, in bytes.
struct ExpertsRoom {
    size_t table;
    size_t inner;
    size_t results;
    size_t forProducts;

    size_t own() const { return table + inner + results; }
};

/// Enough for any batch of up to `tokens`.
ExpertsRoom expertsRoom(const graph::Experts& op, int used, int tokens);

struct ExpertsCall {
    const graph::Experts& op;
    const Residence& residence;
    int used;
    int tokens;
    Slice input;
    Slice route;
    std::array<Slice, 3> biases;
    Slice residual;
    Slice out;
};

void recordExperts(Recorder& recorder, MatMulRecorder& products, const ExpertsCall& call);

}  // namespace qs::vulkan
