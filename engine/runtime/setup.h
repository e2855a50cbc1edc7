#pragma once

#include <set>

#include "runtime/context_options.h"
#include "runtime/footprints.h"
#include "vulkan/devices.h"

namespace qs::runtime {

/// How a loaded context really runs. It never changes, so any thread may read or copy it.
struct Setup {
    /// With `length`, `threads` and `gpuLayers` decided, and `device` too if one is used.
    ContextOptions options;
    int layers = 0;  ///< All that could be on the GPU, the output layer included.
    /// Empty if all runs on the CPU. Its `features.path` is the kernel path in use.
    std::optional<vulkan::DeviceInfo> device;
    /// Why all runs on the CPU though that was not asked for; else empty.
    std::string whyCpu;
    /// What went wrong on the way and what was done about it. The user must be told.
    std::vector<std::string> notices;
    /// The smallest batch for which the CPU's layers are streamed through the GPU, if any is.
    std::optional<int> streamsFrom;

    Footprints planned;
    Footprints allocated;
    uint64_t mappedBytes = 0;  ///< Of the weights that the CPU reads from the file.
    std::set<std::string> gpuTensors;

    /// Says where the model runs.
    std::string describe() const;
};

}  // namespace qs::runtime
