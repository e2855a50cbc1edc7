#include <algorithm>
#include <cmath>

#include "gguf/summary.h"
#include "runtime/layer_memory.h"
#include "runtime/sizer.h"

namespace qs::runtime {
namespace {

constexpr int maxLayers = 4096;
constexpr int assumedContext = 4096;
/// A window's cache also holds the batch, and grows in steps of this many positions.
constexpr int windowStep = 256;

/// Sums are kept in doubles and capped here, so that absurd metadata cannot wrap around.
uint64_t toBytes(double bytes) {
    return static_cast<uint64_t>(std::min(bytes, 0x1p58));
}

/// What lies on one side of the split.
struct Side {
    double weights = 0;
    double kv = 0;
    double read = 0;

    void fill(Pool& pool, uint64_t& traffic) const {
        pool.weights = toBytes(weights);
        pool.kv = toBytes(kv);
        traffic = toBytes(read);
    }
};

class MetadataSizer : public Sizer {
public:
    MetadataSizer(std::shared_ptr<const gguf::File> source, std::string reason) {
        file = std::move(source);
        whyEstimated = std::move(reason);
        const gguf::Structure structure = gguf::structureOf(*file);
        const gguf::Summary summary = gguf::summarize(*file, structure);
        const auto count = [&](const char* key, size_t layer = 0) {
            return statedCount(file->metadata(), summary.architecture + "." + key, layer).value_or(0);
        };
        const double width = count("embedding_length");
        if (summary.layers == 0 || summary.layers > maxLayers || width == 0) {
            throw Error(
                "This file does not state the layers and the width of a language model, so its memory cannot "
                "be estimated.");
        }
        if (statedCount(file->metadata(), "split.tensors.count") > file->tensors().size())
            throw Error("Memory cannot be estimated while a part of the model is missing. {}", whyEstimated);

        layers = static_cast<int>(summary.layers) + 1;
        trainedContext = static_cast<int>(count("context_length"));
        if (trainedContext == 0) trainedContext = assumedContext;
        memories_ = readLayerMemory(*file, structure, layers - 1);
        groupTensors(structure, summary);
        // As in the models that do run, the feed-forward step needs the most at once.
        double widest = width;
        for (int layer = 0; layer + 1 < layers; ++layer) {
            widest = std::max({widest, count("feed_forward_length", layer),
                               count("expert_feed_forward_length", layer) * count("expert_used_count")});
        }
        computePerToken_ = sizeof(float) * (4 * width + 1.5 * widest);
    }

    void size(Budget& budget) const override {
        const ContextOptions& options = budget.options;
        if (options.length < 1 || options.batch < 1 || options.sequences < 1)
            throw Error("The context length, the batch size and the number of sequences must be at least 1.");
        const double length = options.length;
        const double batch = std::min<double>(options.batch, length * options.sequences);
        const int split = layers - budget.gpuLayers;
        Side cpu = {.weights = lookups_};
        Side gpu;
        for (int layer = 0; layer < layers; ++layer) {
            Side& side = layer < split ? cpu : gpu;
            side.weights += weights_[layer].weights;
            side.read += weights_[layer].read;
            if (layer + 1 == layers) break;
            const LayerMemory& memory = memories_[layer];
            const double perPosition = (memory.keys * graph::cacheTypeBits(options.cache.keys) +
                                        memory.values * graph::cacheTypeBits(options.cache.values)) /
                                       8;
            const double reach = memory.window > 0 ? memory.window : length;
            const double state = sizeof(float) * memory.state;
            const double cached = std::min(length, std::ceil((reach + batch) / windowStep) * windowStep);
            side.kv += options.sequences * (perPosition * cached + state);
            side.read += perPosition * std::min<double>(budget.traffic.depth, reach) + state;
        }
        // A tied table is the output layer's; the CPU needs it too while the first layer is there.
        if (split > 0 && split < layers) cpu.weights += tiedBytes_;
        cpu.fill(budget.ram, budget.traffic.ram);
        gpu.fill(budget.vram, budget.traffic.vram);
        const uint64_t compute = toBytes(batch * computePerToken_);
        budget.ram.compute = compute;
        budget.vram.compute = budget.gpuLayers > 0 ? compute : 0;
    }

    std::vector<bool> onGpu(int gpuLayers, int) const override {
        std::vector<bool> held;
        held.reserve(layerOf_.size());
        for (const int layer : layerOf_) held.push_back(layer >= std::max(0, layers - gpuLayers));
        return held;
    }

private:
    void groupTensors(const gguf::Structure& structure, const gguf::Summary& summary) {
        const double activeShare = summary.expertsUsed > 0 ? static_cast<double>(summary.expertsUsed) /
                                                                 static_cast<double>(summary.experts)
                                                           : 1;
        const int output = layers - 1;
        weights_.resize(layers);
        for (size_t index = 0; index < file->tensors().size(); ++index) {
            const gguf::Tensor& tensor = file->tensors()[index];
            const gguf::Place& place = structure.places[index];
            const auto bytes = static_cast<double>(tensor.bytes);
            const bool tied = tensor.name == "token_embd.weight" && !file->find("output.weight");
            if (tied) tiedBytes_ = bytes;
            if (place.part == gguf::Part::Media) {
                layerOf_.push_back(-1);
            } else if (place.part == gguf::Part::Embedding && place.stack != 0 && !tied) {
                layerOf_.push_back(-1);
                lookups_ += bytes;
            } else {
                const int layer = place.stack == 0 ? std::min(place.layer, output) : output;
                layerOf_.push_back(layer);
                weights_[layer].weights += bytes;
                weights_[layer].read += place.part == gguf::Part::Experts ? bytes * activeShare : bytes;
            }
        }
    }

    std::vector<LayerMemory> memories_;
    std::vector<Side> weights_;  ///< Per layer.
    std::vector<int> layerOf_;   ///< Per tensor; -1 for one that never goes to the GPU.
    double lookups_ = 0;
    double tiedBytes_ = 0;
    double computePerToken_ = 0;
};

}  // namespace

std::shared_ptr<const Sizer> metadataSizer(std::shared_ptr<const gguf::File> file, std::string reason) {
    return std::make_shared<MetadataSizer>(std::move(file), std::move(reason));
}

}  // namespace qs::runtime
