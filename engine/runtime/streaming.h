#pragma once

// When the CPU's layers send their large batches through the GPU. QUANTSCOPE_STREAM may name the smallest
// such batch, or be 0 for none.

#include "vulkan/streamer.h"

namespace qs::runtime {

struct Streaming {
    vulkan::DeviceInfo device;
    std::string rival;  ///< Names the CPU's threads and kernels, as the outcome depends on them too.
};

/// Whether to set memory aside for it. A GPU that shares RAM has nothing to gain over holding the layers.
bool mayStream(const vulkan::DeviceInfo& device, const graph::Limits& limits);

/// The smallest batch to stream, if any. It is timed once and remembered, so that a seed repeats its reply.
std::optional<int> smallestToStream(vulkan::Streamer& streamer, const Streaming& streaming,
                                    const graph::Graph& graph, const graph::Limits& limits,
                                    const Progress& progress);

}  // namespace qs::runtime
