#include "runtime/placement.h"

#include <algorithm>
#include <map>

#include "base/system.h"
#include "cpu/cpu_backend.h"
#include "vulkan/vulkan_backend.h"

namespace qs::runtime {
namespace {

constexpr int maxLength = 1 << 24;
constexpr int maxBatch = 1 << 16;
constexpr int maxThreads = 1024;
constexpr int maxSequences = 256;

int within(int value, int most, const std::string& name) {
    if (value < 1 || value > most) throw Error("The {} is {}; it must be from 1 to {}.", name, value, most);
    return value;
}

graph::Limits limitsFor(const ContextOptions& options) {
    graph::Limits limits;
    limits.context = within(options.length, maxLength, message("context length"));
    limits.sequences = within(options.sequences, maxSequences, message("number of sequences"));
    limits.batch = std::min<int64_t>(within(options.batch, maxBatch, message("batch size")),
                                     int64_t{limits.context} * limits.sequences);
    limits.outputs = std::clamp(options.outputs, 1, limits.batch);
    limits.cache = options.cache;
    return limits;
}

void addStage(Placement& placement, Site site, graph::Graph graph,
              std::shared_ptr<const graph::Backend> backend, bool onlyOutputs = false) {
    requireKernels(graph, *backend);
    graph::Limits limits = placement.limits;
    if (onlyOutputs) limits.batch = limits.outputs;
    graph::Plan plan = graph::makePlan(graph, limits, *backend);
    (site == Site::Cpu ? placement.footprints.cpu : placement.footprints.gpu) = plan.footprint;
    placement.stages.push_back({site, std::move(graph), std::move(backend), std::move(plan), onlyOutputs});
}

void allowStreaming(Placement& placement, const vulkan::DeviceInfo& device, const cpu::KernelSet& kernels) {
    if (!mayStream(device, placement.limits)) return;
    Stage& stage = placement.stages.back();
    stage.streaming = {device, fmt::format("{} x {}", placement.threads, kernels.name)};
    placement.footprints.stream = vulkan::Streamer::footprint(stage.graph, stage.plan, device.features);
}

void listTensors(Placement& placement) {
    struct Read {
        size_t bytes = 0;
        bool whole = false;
    };
    std::map<const uint8_t*, Read> reads;
    for (const Stage& stage : placement.stages) {
        for (const graph::Node& node : stage.graph.nodes()) {
            for (const graph::Weight& weight : node.weights) {
                if (stage.site == Site::Gpu) {
                    placement.gpuTensors.insert(weight.name);
                    continue;
                }
                Read& read = reads[weight.data];
                read.bytes = std::max(read.bytes, weight.bytes());
                read.whole |= !std::holds_alternative<graph::Embed>(node.op);
            }
        }
    }
    for (const auto& [data, read] : reads) {
        placement.mapped.emplace_back(data, read.bytes);
        placement.mappedBytes += read.bytes;
        if (!read.whole) placement.lookupBytes += read.bytes;
    }
}

}  // namespace

Placement place(const Model& model, const ContextOptions& options,
                const std::optional<vulkan::DeviceInfo>& device, models::LayerRange range,
                const cpu::KernelSet& kernels) {
    Placement placement;
    placement.limits = limitsFor(options);
    placement.threads = within(options.threads != 0 ? options.threads : usableCores(), maxThreads,
                               message("number of threads"));
    const int wanted = options.gpuLayers.value_or(0);
    if (wanted < 0) throw Error("The number of GPU layers is {}; it cannot be negative.", wanted);
    placement.gpuLayers = std::min(wanted, offloadableLayers(model));

    const int output = offloadableLayers(model) - 1;
    const int split = std::max(output + 1 - placement.gpuLayers, range.first);
    const auto onCpu = [&](models::LayerRange part, int threads) {
        addStage(placement, Site::Cpu, model.graph(part),
                 std::make_shared<cpu::CpuBackend>(threads, kernels));
    };
    const auto onGpu = [&](models::LayerRange part, bool onlyOutputs) {
        if (!device) throw std::logic_error("GPU layers were placed with no device");
        addStage(placement, Site::Gpu, model.graph(part), std::make_shared<vulkan::VulkanBackend>(*device),
                 onlyOutputs);
    };
    if (split >= range.end.value_or(output + 1)) {
        onCpu(range, placement.threads);
    } else if (split == range.first &&
               (split > 0 || range.embedded || (model.tiesEmbedding() && !range.end))) {
        onGpu(range, false);
    } else {
        // Looking up rows is too little work to wake other threads for.
        onCpu({.first = range.first,
               .end = split,
               .embedded = range.embedded,
               .everyToken = split < output || range.everyToken},
              split == 0 ? 1 : placement.threads);
        if (split > range.first && device) allowStreaming(placement, *device, kernels);
        onGpu({.first = split, .end = range.end, .embedded = true, .everyToken = range.everyToken},
              split == output && !range.everyToken);
    }
    listTensors(placement);
    return placement;
}

int offloadableLayers(const Model& model) {
    return static_cast<int>(model.hyperparameters().layers.size()) + 1;
}

void requireKernels(const graph::Graph& graph, const graph::Backend& backend) {
    for (const graph::Node& node : graph.nodes()) {
        for (const graph::Weight& weight : node.weights) {
            if (backend.canMultiply(*weight.type)) continue;
            throw Error("Tensor {} has the type {}, which is not a weight format, so the model cannot run.",
                        weight.name, weight.type->name);
        }
    }
}

}  // namespace qs::runtime
