#include "quantize/importance.h"

#include <algorithm>
#include <ranges>

#include "gguf/diagnosis.h"

namespace qs::quantize {
namespace {

/// One for each column of each of its matrices.
uint64_t sumsNeededBy(const gguf::Tensor& weight) {
    if (weight.shape.size() < 2 || weight.elements() == 0) return weight.elements();
    return weight.elements() / weight.shape[1];
}

}  // namespace

std::vector<float> InputSums::means() const {
    std::vector<float> all;
    all.reserve(squares.size());
    for (const auto [matrix, count] : std::views::enumerate(counts)) {
        const size_t columns = squares.size() / counts.size();
        for (const float sum : std::span(squares).subspan(matrix * columns, columns))
            all.push_back(count > 0 ? sum / count : 1);
    }
    return all;
}

const InputSums* Importance::find(const gguf::Tensor& weight) const {
    const auto entry = tensors.find(weight.name);
    if (entry == tensors.end() || entry->second.squares.size() != sumsNeededBy(weight)) return nullptr;
    return &entry->second;
}

uint64_t importanceBytes(const gguf::File& model) {
    uint64_t sums = 0;
    for (const gguf::Tensor& tensor : model.tensors()) {
        if (tensor.shape.size() > 1 && tensor.problem.empty()) sums += sumsNeededBy(tensor);
    }
    return sums * sizeof(float);
}

std::string whyForeign(const Importance& importance, const gguf::File& model) {
    std::vector<std::string> absent;
    bool coversAny = false;
    for (const auto& [name, sums] : importance.tensors) {
        const gguf::Tensor* weight = model.find(name);
        if (!weight) {
            // Another copy of the model may have its embedding stand in for this.
            if (name != "output.weight") absent.push_back(name);
        } else if (importance.find(*weight)) {
            coversAny = true;
        } else if (name != "token_embd.weight") {  // Old matrices have an entry of another size for it.
            return message("It has {} values for {}, which needs {}.", sums.squares.size(), name,
                           sumsNeededBy(*weight));
        }
    }
    if (!absent.empty()) return message("The model has no {}.", gguf::listNames(absent));
    return coversAny ? std::string() : message("It covers none of the model's tensors.");
}

}  // namespace qs::quantize
