#include "runtime/machine.h"

#include <algorithm>

#include "base/strings.h"

namespace qs::runtime {
namespace {

using vulkan::DeviceInfo;
using vulkan::DeviceType;

bool isAutomatic(const DeviceInfo& device) {
    return device.type != DeviceType::Software && device.unusable.empty();
}

/// By size and not by what is free, so that the choice does not change from one moment to the next.
auto merit(const DeviceInfo& device) {
    return std::tuple(device.type == DeviceType::Discrete, device.type == DeviceType::Virtual,
                      device.memory().size);
}

}  // namespace

const DeviceInfo* Machine::choose(std::optional<int> index) const {
    if (!index) {
        const DeviceInfo* best = nullptr;
        for (const DeviceInfo& device : devices) {
            if (isAutomatic(device) && (!best || merit(device) > merit(*best))) best = &device;
        }
        return best;
    }
    if (devices.empty()) throw Error("There is no device {}. {}", *index, whyNoGpu());
    const auto named = std::find_if(devices.begin(), devices.end(),
                                    [&](const DeviceInfo& device) { return device.index == *index; });
    if (named == devices.end()) {
        throw Error("There is no device {}. Choose one of these: {}.", *index,
                    joinNames(devices, [](const DeviceInfo& device) {
                        return fmt::format("{} ({})", device.index, device.name);
                    }));
    }
    if (!named->unusable.empty()) throw Error("{} cannot be used. {}", named->name, named->unusable);
    return &*named;
}

std::string Machine::whyNoGpu() const {
    if (choose()) return {};
    if (devices.empty()) return whyNoDevices.empty() ? message("No GPU was found.") : whyNoDevices;
    for (const DeviceInfo& device : devices) {
        if (device.type != DeviceType::Software)
            return message("{} cannot be used. {}", device.name, device.unusable);
    }
    return message(
        "Vulkan offers only a software device, which is slower than the CPU. If there is a GPU, install its "
        "driver.");
}

Machine surveyMachine() {
    vulkan::DeviceList list = vulkan::listDevices();
    return {memoryStatus(), std::move(list.devices), std::move(list.whyNone)};
}

Machine surveyMachine(const ContextOptions& options) {
    return options.gpuLayers == 0 ? Machine{memoryStatus()} : surveyMachine();
}

}  // namespace qs::runtime
