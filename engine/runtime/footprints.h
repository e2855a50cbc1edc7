#pragma once

#include "graph/backend.h"

namespace qs::runtime {

/// What a context allocates, by the part that it is for.
struct Footprints {
    graph::Footprint cpu;
    graph::Footprint gpu;
    graph::Footprint stream;  ///< On the GPU, for the weights of the CPU's layers to pass through.
    graph::Footprint helper;  ///< In RAM, for the parts of the GPU's layers that the CPU computes.

    /// All parts that lie in the GPU's memory, as one. Only its `host` is RAM.
    graph::Footprint onDevice() const {
        return {gpu.weights, gpu.cache, gpu.scratch + stream.weights + stream.scratch,
                gpu.host + stream.host};
    }
    bool operator==(const Footprints&) const = default;
};

}  // namespace qs::runtime
