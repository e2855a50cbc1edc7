#include <array>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cpu/dispatch.h"
#include "runtime/machine.h"

namespace qs::cli {
namespace {

using vulkan::DeviceInfo;

const char* typeName(const DeviceInfo& device) {
    return std::array{"discrete", "integrated", "virtual", "software"}.at(static_cast<size_t>(device.type));
}

std::string kernelPath(const DeviceInfo& device) {
    return std::string(device.unusable.empty() ? vulkan::pathName(device.features.path) : "none");
}

Json devicesJson(const runtime::Machine& machine) {
    Json list = Json::array();
    for (const DeviceInfo& device : machine.devices) {
        list.push_back({{"index", device.index},
                        {"name", device.name},
                        {"type", typeName(device)},
                        {"total", device.memory().size},
                        {"free", device.memory().free},
                        {"reports_use", device.reportsUse},
                        {"shares_ram", device.sharesRam()},
                        {"driver", device.driver},
                        {"kernel_path", kernelPath(device)},
                        {"usable", device.unusable.empty()},
                        {"default", &device == machine.choose()},
                        {"note", device.unusable.empty() ? device.pathNote : device.unusable}});
    }
    return list;
}

void printDevices(const runtime::Machine& machine) {
    std::vector<std::vector<std::string>> rows = {
        {"Device", "Name", "Type", "Memory", "Free", "Kernels", "Driver"},
        {"", "CPU", fmt::format("{} cores", usableCores()), formatBytes(machine.ram.total),
         formatBytes(machine.ram.available), std::string(cpu::defaultKernelSet().name)}};
    for (const DeviceInfo& device : machine.devices) {
        rows.push_back({std::to_string(device.index), device.name, typeName(device),
                        formatBytes(device.memory().size),
                        device.reportsUse ? formatBytes(device.memory().free) : "unknown", kernelPath(device),
                        device.driver});
    }
    printTable(rows, "lllrrll");
    fmt::print("\n");
    for (const DeviceInfo& device : machine.devices) {
        const std::string& note = device.unusable.empty() ? device.pathNote : device.unusable;
        if (!note.empty()) fmt::print("Device {}: {}\n", device.index, printable(note));
    }
    if (const DeviceInfo* chosen = machine.choose()) {
        fmt::print("Models use device {}, unless --device names another.\n", chosen->index);
    } else {
        fmt::print("Models run on the CPU. {}\n", printable(machine.whyNoGpu()));
    }
}

class DevicesCommand : public Command {
public:
    std::vector<Argument> arguments() override { return {}; }

    void run() override {
        const runtime::Machine machine = runtime::surveyMachine();
        if (!json) return printDevices(machine);
        if (machine.devices.empty()) fmt::print(stderr, "{}\n", printable(machine.whyNoGpu()));
        printJson(devicesJson(machine));
    }
};

const Registration<DevicesCommand> registration("devices", "List the GPUs, with their memory and kernels");

}  // namespace
}  // namespace qs::cli
