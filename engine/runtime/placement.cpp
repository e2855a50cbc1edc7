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
constexpr uint64_t checkpointAllowance = 256 << 20;
constexpr uint64_t fewestCheckpoints = 2;
constexpr uint64_t mostCheckpoints = 8;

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
    const int checked = options.drafting.any() ? cpu::smallBatch : 1;
    limits.outputs = std::min(std::max(options.outputs, checked), limits.batch);
    limits.cache = options.cache;
    return limits;
}

PlannedGraph planned(graph::Graph graph, std::shared_ptr<const graph::Backend> backend,
                     const graph::Limits& limits) {
    requireKernels(graph, *backend);
    graph::Plan plan = graph::makePlan(graph, limits, *backend);
    return {std::move(graph), std::move(backend), std::move(plan)};
}

void addStage(Placement& placement, Site site, graph::Graph graph,
              std::shared_ptr<const graph::Backend> backend, bool onlyOutputs = false) {
    graph::Limits limits = placement.limits;
    if (onlyOutputs) limits.batch = limits.outputs;
    placement.stages.push_back({planned(std::move(graph), std::move(backend), limits), site, onlyOutputs});
    (site == Site::Cpu ? placement.footprints.cpu : placement.footprints.gpu) =
        placement.stages.back().plan.footprint;
}

void addHelper(Placement& placement, graph::Graph graph, const cpu::KernelSet& kernels) {
    const auto isOwn = [](const graph::Node& node) {
        return !std::holds_alternative<graph::Elsewhere>(node.op);
    };
    if (std::ranges::none_of(graph.nodes(), isOwn)) return;
    Stage& stage = placement.stages.back();
    stage.helper = planned(std::move(graph), std::make_shared<cpu::CpuBackend>(placement.threads, kernels),
                           stage.plan.limits);
    placement.footprints.helper = stage.helper->plan.footprint;
}

void planCheckpoints(Placement& placement, const ContextOptions& options) {
    for (const auto& [part, site] : placement.parts()) {
        for (const graph::Node& node : part->graph.nodes()) {
            const graph::Recall recall = graph::recallOf(node, part->plan.limits);
            placement.recall.limitTo(recall);
            if (recall.isFleeting())
                placement.checkpointBytes +=
                    part->backend->cacheBytes(node, part->plan.limits) / options.sequences;
        }
    }
    if (placement.checkpointBytes > 0 && options.keepsCheckpoints)
        placement.checkpoints = static_cast<int>(
            std::clamp(checkpointAllowance / placement.checkpointBytes, fewestCheckpoints, mostCheckpoints));
    if (placement.recall.steps == 0 && options.drafting.any())
        placement.trialBytes = placement.checkpointBytes;
}

void allowStreaming(Placement& placement, const vulkan::DeviceInfo& device, const cpu::KernelSet& kernels) {
    if (!mayStream(device, placement.limits)) return;
    Stage& stage = placement.stages.back();
    stage.streaming = {device, fmt::format("{} x {}", placement.threads, kernels.name)};
    placement.footprints.stream = vulkan::Streamer::footprint(stage.graph, stage.plan, device.features);
}

void listTensors(Placement& placement) {
    std::map<const uint8_t*, size_t> reads;
    for (const auto& [part, site] : placement.parts()) {
        for (const graph::Node& node : part->graph.nodes()) {
            for (const graph::Weight& weight : node.weights) {
                if (site == Site::Gpu) {
                    placement.gpuTensors.insert(weight.name);
                } else if (std::holds_alternative<graph::NgramEmbed>(node.op)) {
                    placement.diskBytes += weight.bytes();
                } else {
                    reads[weight.data] = std::max(reads[weight.data], weight.bytes());
                }
            }
        }
    }
    for (const auto& [data, bytes] : reads) {
        placement.mapped.emplace_back(data, bytes);
        placement.mappedBytes += bytes;
    }
}

}  // namespace

std::vector<std::pair<const PlannedGraph*, Site>> Placement::parts() const {
    std::vector<std::pair<const PlannedGraph*, Site>> all;
    for (const Stage& stage : stages) {
        all.emplace_back(&stage, stage.site);
        if (stage.helper) all.emplace_back(&*stage.helper, Site::Cpu);
    }
    return all;
}

Placement place(const Model& model, const ContextOptions& options,
                const std::optional<vulkan::DeviceInfo>& device, models::LayerRange range,
                const cpu::KernelSet& kernels) {
    range.withHidden |= options.drafting.predictionLayer;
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
        auto [own, helped] = divideForGpu(model.graph(part), options.cpuExperts.value_or(0));
        addStage(placement, Site::Gpu, std::move(own), std::make_shared<vulkan::VulkanBackend>(*device),
                 onlyOutputs);
        addHelper(placement, std::move(helped), kernels);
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
        range.first = split;
        range.embedded = true;
        onGpu(range, split == output && !range.everyToken);
    }
    listTensors(placement);
    planCheckpoints(placement, options);
    return placement;
}

int offloadableLayers(const Model& model) {
    return static_cast<int>(model.hyperparameters().layers.size()) + 1;
}

graph::Graph::Division divideForGpu(const graph::Graph& graph, int cpuExperts) {
    std::set<std::string_view> multiplied;
    for (const graph::Node& node : graph.nodes()) {
        if (const auto* op = std::get_if<graph::MatMul>(&node.op)) multiplied.insert(op->linear.weight.name);
    }
    return graph.divide([&](const graph::Node& node) {
        if (const auto* op = std::get_if<graph::Embed>(&node.op)) return !multiplied.contains(op->table.name);
        if (std::holds_alternative<graph::Experts>(node.op)) return node.layer < cpuExperts;
        return std::holds_alternative<graph::NgramEmbed>(node.op) ||
               std::holds_alternative<graph::PickBlocks>(node.op);
    });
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
