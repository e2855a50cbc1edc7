#pragma once

#include "base/system.h"
#include "runtime/context_options.h"
#include "vulkan/devices.h"

namespace qs::runtime {

/// What a computer has to offer at one moment.
struct Machine {
    MemoryStatus ram = {};  ///< A total of 0 means that it is unknown, and then nothing is refused for it.
    std::vector<vulkan::DeviceInfo> devices = {};
    std::string whyNoDevices = {};

    /// The device of that index, or else the best one that is not software: null if there is none. Throws if
    /// the one asked for is absent or unusable.
    const vulkan::DeviceInfo* choose(std::optional<int> index = {}) const;
    /// Why choose() finds no device by itself; empty if it finds one.
    std::string whyNoGpu() const;
};

/// With its devices. Loading their drivers may take a large part of a second.
Machine surveyMachine();
/// Vulkan is not loaded if the options keep all layers on the CPU.
Machine surveyMachine(const ContextOptions& options);

}  // namespace qs::runtime
