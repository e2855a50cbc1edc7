#pragma once

#include <functional>

#include "base/system.h"
#include "runtime/speed_estimate.h"

namespace qs::ui {

/// How the window learns about the computer. Each is called away from the UI thread.
struct Hardware {
    std::function<runtime::Machine()> survey = [] { return runtime::surveyMachine(); };
    /// Loads no driver.
    std::function<MemoryStatus()> ram = [] { return memoryStatus(); };
    std::function<runtime::Bandwidth(const std::optional<vulkan::DeviceInfo>&)> bandwidth =
        runtime::measureBandwidth;
};

}  // namespace qs::ui
