#include <algorithm>

#include "runtime/placement.h"
#include "runtime/sizer.h"

namespace qs::runtime {
namespace {

class PlanSizer : public Sizer {
public:
    PlanSizer(std::shared_ptr<const Model> model, models::LayerRange range)
        : model_(std::move(model)), range_(range) {
        file = {model_, &model_->file()};
        layers = offloadableLayers(*model_);
        trainedContext = model_->hyperparameters().trainedContext;
    }

    void size(Budget& budget) const override {
        const Placement placement = place(*model_, budget.options, budget.device, range_);
        const graph::Footprint& cpu = placement.footprints.cpu;
        const graph::Footprint& gpu = placement.footprints.gpu;
        const graph::Footprint onDevice = placement.footprints.onDevice();
        budget.ram.weights = placement.mappedBytes;
        budget.ram.kv = cpu.cache;
        budget.ram.compute = cpu.scratch + onDevice.host;
        budget.vram.weights = onDevice.weights;
        budget.vram.kv = onDevice.cache;
        budget.vram.compute = onDevice.scratch;

        const uint64_t positions = uint64_t{1} * placement.limits.context * placement.limits.sequences;
        Traffic& traffic = budget.traffic;
        traffic.ram = placement.mappedBytes - placement.lookupBytes + cpu.cache / positions * traffic.depth;
        traffic.vram = gpu.weights + gpu.cache / positions * traffic.depth;
    }

    std::vector<bool> onGpu(int gpuLayers) const override {
        // Every device takes the same tensors, so the graph tells without one.
        std::set<std::string> names;
        if (gpuLayers > 0) {
            const graph::Graph graph = model_->graph({.first = std::max(0, layers - gpuLayers)});
            for (const graph::Node& node : graph.nodes()) {
                if (std::holds_alternative<graph::Embed>(node.op)) continue;
                for (const graph::Weight& weight : node.weights) names.insert(weight.name);
            }
        }
        std::vector<bool> held;
        for (const gguf::Tensor& tensor : file->tensors()) held.push_back(names.contains(tensor.name));
        return held;
    }

private:
    std::shared_ptr<const Model> model_;
    models::LayerRange range_;
};

}  // namespace

std::shared_ptr<const Sizer> planSizer(std::shared_ptr<const Model> model, models::LayerRange range) {
    return std::make_shared<PlanSizer>(std::move(model), range);
}

}  // namespace qs::runtime
