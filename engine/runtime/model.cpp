#include "runtime/model.h"

#include "base/error.h"

namespace qs::runtime {
namespace {

std::string runnableArchitecture(const gguf::File& file) {
    switch (file.kind()) {
        case gguf::Kind::Projector:
            throw Error(
                "This file is a vision or audio projector, not a language model. Open the model that it came "
                "with.");
        case gguf::Kind::Adapter:
            throw Error(
                "This file is an adapter, not a whole model. Open its base model, and add the adapter to "
                "that.");
        case gguf::Kind::Imatrix:
            throw Error(
                "This file is an importance matrix, not a model. Open the model that it was made from.");
        case gguf::Kind::Model:
            break;
    }
    if (!file.problems().empty()) throw Error("This file cannot run. {}", file.problems().front());
    if (file.bigEndian()) {
        throw Error("This file is big-endian, so it can be explored but not run. Use a little-endian copy.");
    }
    if (file.tensors().empty()) {
        throw Error("This file holds no tensors, so there is nothing to run. Open the whole model.");
    }
    const auto architecture = file.metadata().string("general.architecture");
    if (!architecture)
        throw Error("This file names no architecture (general.architecture), so it cannot run.");
    return *architecture;
}

/// A tensor that the graph never reads means a feature that we would leave out.
void requireAllUsed(const models::Blueprint& blueprint, const models::WeightTable& weights) {
    const std::vector<models::TensorFault> unused = models::Builder::findFaults(blueprint, weights);
    if (unused.empty()) return;
    throw Error(
        "Quantscope does not know what to do with the tensor {} ({} unused in all), so the model would run "
        "wrongly.",
        unused.front().name, unused.size());
}

}  // namespace

Model::Model(std::shared_ptr<const gguf::File> file)
    : file_(std::move(file)),
      blueprint_(models::readBlueprint(file_->metadata(), runnableArchitecture(*file_))),
      weights_(models::weightsOf(*file_)) {
    // This throws for the other kinds of fault.
    vocabulary_ = graph().nodes().back().width;
    requireAllUsed(blueprint_, weights_);
}

void Model::throwIfChanged() const {
    file_->throwIfChanged();
    for (const models::Adapter& adapter : adapters_) adapter.file().throwIfChanged();
}

void Model::requireToken(int32_t token) const {
    if (token < 0 || token >= vocabulary_)
        throw Error("Token {} is outside the model's vocabulary of {}.", token, vocabulary_);
}

std::shared_ptr<const Model> Model::with(const models::WeightTable& replacements) const {
    const auto copy = std::make_shared<Model>(*this);
    for (const auto& [name, weight] : replacements) copy->weights_.at(name) = weight;
    return copy;
}

std::shared_ptr<const Model> Model::adapted(std::shared_ptr<const Model> model,
                                            const std::vector<AdapterChoice>& choices) {
    if (choices == model->choices_) return model;
    const auto copy = std::make_shared<Model>(*model);
    copy->choices_ = choices;
    copy->adapters_.clear();
    for (const AdapterChoice& choice : choices) {
        copy->adapters_.emplace_back(gguf::File::open(choice.path), choice.scale, model->file(),
                                     static_cast<int>(copy->adapters_.size()));
    }
    const graph::Graph whole = copy->graph();
    for (const models::Adapter& adapter : copy->adapters_) adapter.requireAllUsed(whole);
    return copy;
}

graph::Graph Model::graph(models::LayerRange range) const {
    return models::Builder::build(blueprint_, weights_, adapters_, range);
}

}  // namespace qs::runtime
