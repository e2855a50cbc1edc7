#include "runtime/budget.h"

#include <algorithm>

#include "base/units.h"
#include "runtime/fitter.h"
#include "runtime/model.h"
#include "vulkan/device.h"

namespace qs::runtime {
namespace {

std::shared_ptr<const Sizer> sizerFor(const std::shared_ptr<const gguf::File>& file) {
    try {
        return planSizer(std::make_shared<const Model>(file));
    } catch (const Error& error) {
        if (file->kind() != gguf::Kind::Model || file->tensors().empty()) throw;
        return metadataSizer(file, error.what());
    }
}

std::string verdictOn(const Budget& budget) {
    const Pool& ram = budget.ram;
    const Pool& vram = budget.vram;
    if (budget.fit == Fit::Slow) {
        // As if a token were as likely to need one weight as another.
        const double missed = static_cast<double>(ram.excess()) / static_cast<double>(ram.weights);
        const auto perToken =
            static_cast<uint64_t>(missed * static_cast<double>(std::min(budget.traffic.ram, ram.weights)));
        return message(
            "Runs slowly: {} of the weights do not stay in RAM, so each token reads about {} from disk.",
            formatBytes(ram.excess()), formatBytes(perToken));
    }
    if (budget.fit == Fit::No) {
        const uint64_t ramShort =
            ram.capacity == 0 ? 0 : ram.excess() - std::min(ram.excess(), budget.evictable());
        if (ramShort == 0) return message("Does not fit: it needs {} more VRAM.", formatBytes(vram.excess()));
        if (vram.excess() == 0) return message("Does not fit: it needs {} more RAM.", formatBytes(ramShort));
        return message("Does not fit: it needs {} more VRAM and {} more RAM.", formatBytes(vram.excess()),
                       formatBytes(ramShort));
    }
    const bool ramIsScarcer = ram.lent > 0 && ram.capacity > 0 && ram.free() < vram.free();
    if (budget.gpuLayers > 0 && !ramIsScarcer) {
        return vram.free() < vram.headroom
                   ? message("Only just fits, with {} of VRAM to spare.", formatBytes(vram.free()))
                   : message("Fits, with {} of VRAM to spare.", formatBytes(vram.free()));
    }
    if (ram.capacity == 0) return message("The system does not say how much RAM is free.");
    return ram.free() < ram.headroom
               ? message("Only just fits, with {} of RAM to spare.", formatBytes(ram.free()))
               : message("Fits, with {} of RAM to spare.", formatBytes(ram.free()));
}

void noteDevice(const ContextOptions& asked, const Machine& machine, Budget& budget) {
    if (asked.gpuLayers == 0) return;
    std::vector<std::string>& notes = budget.notes;
    if (!budget.device) {
        notes.push_back(
            asked.gpuLayers
                ? message("There is no GPU for the layers asked for, so these figures are for the CPU. {}",
                          machine.whyNoGpu())
                : message("All layers run on the CPU. {}", machine.whyNoGpu()));
        return;
    }
    const vulkan::DeviceInfo& device = *budget.device;
    if (budget.gpuLayers == 0)
        notes.push_back(message("All layers run on the CPU, as there is no room on {}.", device.name));
    if (budget.ram.lent > 0)
        notes.push_back(
            message("{} uses the computer's RAM, so its VRAM counts against RAM too.", device.name));
    if (!device.reportsUse) {
        notes.push_back(
            message("The driver does not say what other programs use, so {} of VRAM is left as headroom.",
                    formatBytes(budget.vram.headroom)));
    }
}

}  // namespace

uint64_t Budget::evictable() const {
    return options.residency == Residency::Locked ? 0 : ram.weights;
}

std::string Budget::explanation() const {
    std::string text = verdict;
    if (remedies.size() > 1) text += " " + message("Any one of these would help.");
    for (const Remedy& remedy : remedies) text += " " + remedy.text;
    return text;
}

Budgeter::Budgeter(const std::shared_ptr<const gguf::File>& file) : sizer_(sizerFor(file)) {}

Budgeter::Budgeter(std::shared_ptr<const Model> model) : sizer_(planSizer(std::move(model))) {}

Budgeter::Budgeter(std::shared_ptr<const Model> model, const models::LayerRange& range)
    : sizer_(planSizer(std::move(model), range)) {}

int Budgeter::layers() const {
    return sizer_->layers;
}

int Budgeter::expertLayers() const {
    return sizer_->expertLayers;
}

bool Budgeter::hasPredictionLayer() const {
    return sizer_->hasPredictionLayer;
}

int Budgeter::trainedContext() const {
    return sizer_->trainedContext;
}

Budget Budgeter::plan(const ContextOptions& options, const Machine& machine) const {
    if (options.gpuLayers && *options.gpuLayers < 0)
        throw Error("The number of GPU layers is {}; it cannot be negative.", *options.gpuLayers);
    if (options.cpuExperts.value_or(0) < 0)
        throw Error("The number of layers with experts on the CPU is {}; it cannot be negative.",
                    options.cpuExperts.value_or(0));
    const std::shared_ptr<const Sizer> adapted = sizer_->adapted(options);
    const bool needsNoDevice = options.gpuLayers == 0 && machine.devices.empty();
    const Fitter fitter(adapted ? *adapted : *sizer_, machine,
                        needsNoDevice ? nullptr : machine.choose(options.device));
    Budget budget = fitter.fit(options);
    budget.verdict = verdictOn(budget);
    if (budget.fit != Fit::Fits) {
        budget.remedies = fitter.remedies(budget);
        if (budget.remedies.empty())
            budget.verdict +=
                " " + message("Close other programs, or choose a smaller model or quantization.");
    }
    if (budget.estimated)
        budget.notes.push_back(
            message("This is an estimate from the file's metadata. {}", sizer_->whyEstimated));
    noteDevice(options, machine, budget);
    return budget;
}

std::vector<bool> Budgeter::onGpu(int gpuLayers, int cpuExperts) const {
    return sizer_->onGpu(gpuLayers, cpuExperts);
}

Machine afterUnloading(Machine machine, const Budget& loaded) {
    // A cache becomes resident only as it fills, so what comes back is measured and not taken from the plan.
    MemoryStatus& ram = machine.ram;
    uint64_t released = std::min(ram.anonymous - std::min(ram.anonymous, loaded.before.anonymous),
                                 loaded.ram.total() - loaded.ram.weights + loaded.ram.lent);
    ram.anonymous -= released;
    // What the driver has read since is in the overhead of any plan that uses it.
    if (loaded.gpuLayers > 0) ram.code = std::min(ram.code, loaded.before.code);
    released += loaded.ram.weights - loaded.evictable();
    for (vulkan::DeviceInfo& device : machine.devices) {
        if (!loaded.device || device.index != loaded.device->index) continue;
        if (device.type == vulkan::DeviceType::Integrated) released += loaded.ram.lent;
        uint64_t held = loaded.vram.total();
        for (size_t index = 0; index < device.heaps.size(); ++index) {
            vulkan::Heap& heap = device.heaps[index];
            const uint64_t part = device.usesHeap(index) ? std::min(held, heap.ours) : 0;
            heap.ours -= part;
            heap.free += part;
            held -= part;
        }
    }
    ram.available = std::min(ram.total, ram.available + released);
    return machine;
}

MemoryUse measureUse(const Budget& loaded) {
    MemoryUse use = {.ram = memoryStatus().resident};
    if (loaded.gpuLayers == 0 || !loaded.device) return use;
    // Software drivers report the whole system's use as ours.
    if (!loaded.device->reportsUse || loaded.device->type == vulkan::DeviceType::Software) {
        use.vram = vulkan::Device::open(*loaded.device)->allocatedBytes();
        return use;
    }
    for (const vulkan::DeviceInfo& device : vulkan::listDevices().devices) {
        if (device.index == loaded.device->index) use.vram = device.memory().ours;
    }
    return use;
}

}  // namespace qs::runtime
