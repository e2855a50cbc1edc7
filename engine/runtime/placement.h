#pragma once

#include <set>

#include "cpu/dispatch.h"
#include "graph/caches.h"
#include "graph/plan.h"
#include "runtime/context_options.h"
#include "runtime/footprints.h"
#include "runtime/model.h"
#include "runtime/streaming.h"

namespace qs::runtime {

enum class Site : uint8_t { Cpu, Gpu };

struct PlannedGraph {
    graph::Graph graph;
    std::shared_ptr<const graph::Backend> backend;
    graph::Plan plan;
};

/// A part of the forward pass. Each stage but the first starts from the rows of the one before.
struct Stage : PlannedGraph {
    Site site = Site::Cpu;
    /// Whether its batch holds only the tokens whose output was asked for.
    bool onlyOutputs = false;
    std::optional<Streaming> streaming = {};
    std::optional<PlannedGraph> helper = {};  ///< The nodes that the GPU leaves to the CPU.
};

/// Where a model's parts go and what they take there. Loading carries it out and the budget adds it up.
struct Placement {
    graph::Limits limits;
    int threads = 0;
    int gpuLayers = 0;          ///< No more than there are.
    std::vector<Stage> stages;  ///< The CPU's, the GPU's, or both in that order.
    Footprints footprints;
    graph::Recall recall;
    int checkpoints = 0;
    uint64_t checkpointBytes = 0;  ///< Of each, in RAM.
    uint64_t trialBytes = 0;       ///< One more such copy, for taking wrong guesses back.

    /// The tensors that the CPU reads from the mapping, in the order of their addresses.
    std::vector<std::span<const uint8_t>> mapped;
    uint64_t mappedBytes = 0;
    /// Of the tables that are too large for RAM and not among those. A token reads a few rows from disk.
    uint64_t diskBytes = 0;
    /// By name. The CPU may read a tied embedding table as well.
    std::set<std::string> gpuTensors;

    /// The stages and their helpers.
    std::vector<std::pair<const PlannedGraph*, Site>> parts() const;
};

/// Touches no tensor data and no driver. `options.length` and `options.gpuLayers` must be decided, and any
/// GPU layers need a `device`. Throws an Error if an option is out of range or a backend cannot run its part.
Placement place(const Model& model, const ContextOptions& options,
                const std::optional<vulkan::DeviceInfo>& device, models::LayerRange range = {},
                const cpu::KernelSet& kernels = cpu::defaultKernelSet());

/// The most that can go to the GPU: the model's layers and its output layer.
int offloadableLayers(const Model& model);
/// Of a graph whose layers are on the GPU, the part that is and the part that stays with the CPU: the experts
/// of the first `cpuExperts` layers, tables that are only looked up in, and the picking of blocks.
graph::Graph::Division divideForGpu(const graph::Graph& graph, int cpuExperts);
/// Throws if a weight has a type that the backend cannot compute with.
void requireKernels(const graph::Graph& graph, const graph::Backend& backend);

}  // namespace qs::runtime
