#include <algorithm>

#include "base/units.h"
#include "graph/cost.h"
#include "runtime/placement.h"
#include "runtime/sizer.h"
#include "runtime/speculation/draft_source.h"

namespace qs::runtime {
namespace {

/// What a token reads of a stage's weights and caches, with `depth` tokens before it.
uint64_t trafficOf(const PlannedGraph& stage, int depth) {
    const std::vector<graph::Node>& nodes = stage.graph.nodes();
    const graph::Limits& limits = stage.plan.limits;
    uint64_t bytes = graph::tokenCost(stage.graph).decodeBytes;
    for (const graph::Node& node : nodes) {
        bytes += sizeof(float) * graph::keptFloats(node, depth);
        const auto* op = std::get_if<graph::Attention>(&node.op);
        if (!op) continue;
        const uint64_t cache =
            stage.backend->cacheBytes(op->cacheOwner ? nodes[*op->cacheOwner] : node, limits);
        bytes += cache / limits.sequences / graph::cachedPositions(*op, limits) *
                 (op->window > 0 ? std::min(depth, op->window) : depth);
    }
    return bytes;
}

void addDrafts(const DraftSource& source, const Placement& served, Budget& budget) {
    const Placement placement = place(*source.model, source.optionsBeside(budget.options), {}, source.range);
    Pool& ram = budget.ram;
    const uint64_t before = ram.total();
    // A prediction layer shares the embedding and the output layer.
    for (const std::span<const uint8_t> bytes : placement.mapped) {
        if (!std::ranges::binary_search(served.mapped, bytes.data(), {}, &std::span<const uint8_t>::data))
            ram.weights += bytes.size();
    }
    ram.kv += placement.footprints.cpu.cache;
    ram.compute += placement.footprints.cpu.scratch + placement.checkpoints * placement.checkpointBytes;
    budget.notes.push_back(message("Drafting takes {} of that RAM.", formatBytes(ram.total() - before)));
}

class PlanSizer : public Sizer {
public:
    PlanSizer(std::shared_ptr<const Model> model, models::LayerRange range,
              std::optional<DraftSource> drafts = {})
        : model_(std::move(model)), range_(range), drafts_(std::move(drafts)) {
        file = {model_, &model_->file()};
        layers = offloadableLayers(*model_);
        const models::Hyperparameters& shape = model_->hyperparameters();
        expertLayers = shape.layers.back().expertSize > 0 ? layers - 1 : 0;
        hasPredictionLayer = shape.predictionLayer.has_value();
        trainedContext = shape.trainedContext;
    }

    void size(Budget& budget) const override {
        const Placement placement = place(*model_, budget.options, budget.device, range_);
        const graph::Footprint& cpu = placement.footprints.cpu;
        const graph::Footprint onDevice = placement.footprints.onDevice();
        const uint64_t checkpoints = placement.checkpoints * placement.checkpointBytes;
        budget.ram.weights = placement.mappedBytes;
        budget.ram.kv = cpu.cache + placement.footprints.helper.cache;
        budget.ram.compute = cpu.scratch + placement.footprints.helper.scratch + onDevice.host + checkpoints +
                             placement.trialBytes;
        budget.vram.weights = onDevice.weights;
        budget.vram.kv = onDevice.cache;
        budget.vram.compute = onDevice.scratch;
        if (checkpoints > 0) {
            budget.notes.push_back(
                message("Compute includes {} of RAM for {} checkpoints, so that going back in a chat does "
                        "not read it all again.",
                        formatBytes(checkpoints), placement.checkpoints));
        }

        if (placement.diskBytes > 0) {
            budget.notes.push_back(
                message("The n-gram table of {} stays on disk, and is not counted here. Each token reads a "
                        "few of its rows.",
                        formatBytes(placement.diskBytes)));
        }

        if (drafts_) addDrafts(*drafts_, placement, budget);

        Traffic& traffic = budget.traffic;
        for (const auto& [part, site] : placement.parts())
            (site == Site::Cpu ? traffic.ram : traffic.vram) += trafficOf(*part, traffic.depth);
    }

    std::shared_ptr<const Sizer> adapted(const ContextOptions& options) const override {
        const std::shared_ptr<const Model> model = Model::adapted(model_, options.adapters);
        if (model == model_ && !options.drafting.usesModel()) return nullptr;
        return std::make_shared<PlanSizer>(model, range_, draftSourceFor(model, options.drafting));
    }

    std::vector<bool> onGpu(int gpuLayers, int cpuExperts) const override {
        // Every device takes the same tensors, so the graph tells without one.
        const graph::Graph graph =
            gpuLayers > 0
                ? divideForGpu(model_->graph({.first = std::max(0, layers - gpuLayers)}), cpuExperts).main
                : graph::Graph();
        const auto names = graph.weightNames();
        std::vector<bool> held;
        for (const gguf::Tensor& tensor : file->tensors()) held.push_back(names.contains(tensor.name));
        return held;
    }

private:
    std::shared_ptr<const Model> model_;
    models::LayerRange range_;
    std::optional<DraftSource> drafts_;
};

}  // namespace

std::shared_ptr<const Sizer> planSizer(std::shared_ptr<const Model> model, models::LayerRange range) {
    return std::make_shared<PlanSizer>(std::move(model), range);
}

}  // namespace qs::runtime
