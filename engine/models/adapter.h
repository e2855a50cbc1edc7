#pragma once

#include "models/weight_table.h"

namespace qs::models {

/// A LoRA adapter: for some of a model's matrices, two thin ones whose product is added to it.
class Adapter {
public:
    struct Pair {
        graph::Weight down;
        graph::Weight up;
        float scale;
    };

    /// Throws an Error that says why the file is no adapter for `base`. `index` tells it from the model's
    /// others.
    Adapter(std::shared_ptr<const gguf::File> file, float scale, const gguf::File& base, int index);

    const gguf::File& file() const { return *file_; }
    /// By the name of the matrix that they change.
    const std::map<std::string, Pair>& pairs() const { return pairs_; }
    /// Throws if it changes a matrix in a way that `graph`, of the whole model, leaves out.
    void requireAllUsed(const graph::Graph& graph) const;

private:
    std::shared_ptr<const gguf::File> file_;
    std::map<std::string, Pair> pairs_;
};

}  // namespace qs::models
