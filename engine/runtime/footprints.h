#pragma once

#include "graph/backend.h"

namespace qs::runtime {

/// What a context allocates, by the part that it is for.
struct Footprints {
    graph::Footprint cpu;
    graph::Footprint gpu;

    /// All parts that lie in the GPU's memory, as one. Only its `host` is RAM.
    graph::Footprint onDevice() const { return gpu; }
    bool operator==(const Footprints&) const = default;
};

}  // namespace qs::runtime
