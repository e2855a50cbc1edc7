#include "support/gpu.h"

#include "base/system.h"

namespace qs::test {

vulkan::DeviceInfo testDevice() {
    const vulkan::DeviceList list = vulkan::listDevices();
    const auto number = environment("QUANTSCOPE_TEST_DEVICE");
    for (const vulkan::DeviceInfo& device : list.devices) {
        if (number ? device.index == std::stoi(*number) : device.type == vulkan::DeviceType::Software)
            return device;
    }
    throw Error(
        "The tests need lavapipe (mesa-vulkan-drivers), or a device's number in QUANTSCOPE_TEST_DEVICE. {}",
        list.whyNone);
}

std::vector<vulkan::DeviceInfo> testDevicePaths() {
    const vulkan::DeviceInfo device = testDevice();
    std::vector<vulkan::DeviceInfo> devices;
    for (const vulkan::KernelPath path : device.features.paths)
        devices.emplace_back(device).features.path = path;
    return devices;
}

std::unique_ptr<graph::Executor> loadGraph(const graph::Backend& backend, const graph::Graph& graph,
                                           const graph::Limits& limits) {
    return backend.load(graph, graph::makePlan(graph, limits, backend), {});
}

std::vector<graph::BatchToken> tokenRun(int count, int position) {
    std::vector<graph::BatchToken> tokens(count);
    for (graph::BatchToken& token : tokens) token = {.position = position++, .output = true};
    return tokens;
}

}  // namespace qs::test
