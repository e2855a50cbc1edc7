#pragma once

// Models and importance matrices to quantize.

#include "quantize/write.h"
#include "support/variants.h"

namespace qs::test {

inline TinyModel halfModel(TinyShape shape = {}) {
    shape.type = quant::Type::F16;
    return TinyModel(shape);
}

/// Uneven sums for every matrix in a layer.
inline std::shared_ptr<quantize::Importance> importanceOf(const TinyModel& model) {
    auto importance = std::make_shared<quantize::Importance>();
    importance->datasets = {"/home/someone/private/notes.txt"};
    importance->chunks = 7;
    importance->chunkTokens = 512;
    std::mt19937 random(2);
    for (const TinyTensor& tensor : model.tensors) {
        if (tensor.shape.size() < 2 || !tensor.name.starts_with("blk.")) continue;
        const size_t matrices = tensor.shape.size() > 2 ? tensor.shape[2] : 1;
        std::vector<float> squares = randomFloats(tensor.shape[0] * matrices, random);
        for (float& square : squares) square = std::exp(4 * square);
        importance->tensors[tensor.name] = {squares, std::vector<float>(matrices, 3)};
    }
    return importance;
}

inline quantize::Plan planOf(const gguf::File& file, std::string_view recipe,
                             const quantize::PlanOptions& options = {}) {
    return quantize::makePlan(quantize::sourceOf(file), *quantize::findRecipe(recipe), options);
}

inline size_t filesIn(const Scratch& scratch) {
    return std::distance(std::filesystem::directory_iterator(scratch.path()), {});
}

}  // namespace qs::test
