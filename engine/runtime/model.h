#pragma once

#include "models/family.h"
#include "runtime/context_options.h"

namespace qs::runtime {

/// A file that is known to be runnable: an immutable table of tensor views that any number of contexts share.
class Model {
public:
    /// Reads no tensor data. Throws an Error that says why the file cannot run.
    explicit Model(std::shared_ptr<const gguf::File> file);

    const gguf::File& file() const { return *file_; }
    const models::Hyperparameters& hyperparameters() const { return blueprint_.model; }
    const models::WeightTable& weights() const { return weights_; }
    std::span<const models::Adapter> adapters() const { return adapters_; }
    /// Of this file or an adapter's.
    void throwIfChanged() const;
    int vocabulary() const { return vocabulary_; }
    /// Throws if it is outside the vocabulary.
    void requireToken(int32_t token) const;
    /// Whether the embedding table is the output layer's matrix too.
    bool tiesEmbedding() const { return !weights_.contains("output.weight"); }

    /// A copy that reads these weights in place of those of the same names and shapes. Their data must
    /// outlive it.
    std::shared_ptr<const Model> with(const models::WeightTable& replacements) const;

    /// The model with just these adapters. Throws an Error that says why one cannot be used.
    static std::shared_ptr<const Model> adapted(std::shared_ptr<const Model> model,
                                                const std::vector<AdapterChoice>& choices);

    graph::Graph graph(models::LayerRange range = {}) const;

private:
    std::shared_ptr<const gguf::File> file_;
    models::Blueprint blueprint_;
    models::WeightTable weights_;
    std::vector<AdapterChoice> choices_;
    std::vector<models::Adapter> adapters_;
    int vocabulary_ = 0;
};

}  // namespace qs::runtime
