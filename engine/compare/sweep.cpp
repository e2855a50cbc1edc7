#include "compare/sweep.h"

#include "analysis/tensor_reader.h"
#include "base/arithmetic.h"
#include "base/parallel.h"

namespace qs::compare {
namespace {

using analysis::TensorReader;

/// One part of the model, ready to run: the embedding, a layer or the output layer.
class Part {
public:
    Part(const Sweep& sweep, const models::LayerRange& range) {
        models::WeightTable decoded;
        const graph::Graph graph = sweep.model->graph(range);
        for (const graph::Node& node : graph.nodes()) {
            for (const graph::Weight& weight : node.weights) {
                names_.insert(weight.name);
                const bool multiplies = std::holds_alternative<graph::MatMul>(node.op) ||
                                        std::holds_alternative<graph::Experts>(node.op);
                if (sweep.inFloats && weight.type->coding && multiplies && !decoded.contains(weight.name))
                    decoded[weight.name] =
                        decode(sweep.model->file(), sweep.model->weights().at(weight.name));
            }
        }
        model_ = sweep.model->with(decoded);
    }

    /// Valid while this part lives.
    const ModelPointer& model() const { return model_; }

    bool isChangedBy(const Swap& swap) const {
        return std::ranges::any_of(swap, [&](const auto& entry) { return names_.contains(entry.first); });
    }

private:
    graph::Weight decode(const gguf::File& file, graph::Weight weight) {
        constexpr uint64_t run = TensorReader::runWeights;
        const gguf::Tensor& tensor = *file.find(weight.name);
        const uint64_t count = tensor.elements();
        std::vector<uint16_t>& halves = halves_.emplace_back(roundUp(count, run));
        parallelFor(divideUp(count, run), [&](size_t index) {
            TensorReader reader(file, tensor);
            const std::span<float> values = reader.values(index * run, std::min(run, count - index * run));
            analysis::kernels().toHalves(values.data(), &halves[index * run],
                                         static_cast<int>(values.size()));
        });
        weight.type = &quant::info(quant::Type::F16);
        weight.data = reinterpret_cast<const uint8_t*>(halves.data());
        return weight;
    }

    std::set<std::string> names_;
    std::vector<std::vector<uint16_t>> halves_;
    ModelPointer model_;
};

/// Layer -1 is the embedding.
models::LayerRange rangeOf(int layer, int layers) {
    return {.first = std::max(layer, 0),
            .end = layer + 1,
            .embedded = layer >= 0,
            .everyToken = layer + 1 < layers};
}

}  // namespace

std::vector<Scores> scoreSwaps(Loader& loader, const Sweep& sweep, std::span<const Swap> swaps,
                               Passages passages, const Ending* reference, const Progress& progress) {
    const int layers = layersOf(*sweep.model);
    Ending plain;
    // A swap has no states of its own until it parts from the plain model.
    std::vector<Ending> swapped(swaps.size());
    for (int layer = -1; layer < layers; ++layer) {
        progress.update({}, layer + 1, layers + 2);
        const models::LayerRange range = rangeOf(layer, layers);
        const Part part(sweep, range);
        const auto load = [&](const ModelPointer& model) {
            return loader.load(model, range, sweep.cache, passages.front().inputs());
        };
        const auto shared = load(part.model());
        for (size_t index = 0; index < swaps.size(); ++index) {
            std::vector<float>& states = swapped[index].states;
            const auto own =
                part.isChangedBy(swaps[index]) ? load(part.model()->with(swaps[index])) : nullptr;
            if (own || !states.empty())
                states = runPassages(own ? *own : *shared, passages, states.empty() ? plain.states : states,
                                     progress.stop);
        }
        plain.states = runPassages(*shared, passages, plain.states, progress.stop);
    }

    progress.update({}, layers + 1, layers + 2);
    const Part output(sweep, {.first = layers});
    plain.model = output.model();
    std::vector<const Ending*> endings;
    for (size_t index = 0; index < swaps.size(); ++index) {
        Ending& ending = swapped[index];
        ending.model = output.isChangedBy(swaps[index]) ? plain.model->with(swaps[index]) : plain.model;
        if (ending.states.empty()) ending.states = plain.states;
        endings.push_back(&ending);
    }
    return scoreEndings(loader, reference ? *reference : plain, endings, passages);
}

}  // namespace qs::compare
