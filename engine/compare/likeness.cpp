#include "compare/likeness.h"

#include <algorithm>

#include "base/error.h"
#include "gguf/summary.h"
#include "models/weight_table.h"

namespace qs::compare {

bool haveSameTokens(const gguf::File& a, const gguf::File& b) {
    const gguf::Value* first = a.metadata().find("tokenizer.ggml.tokens");
    const gguf::Value* second = b.metadata().find("tokenizer.ggml.tokens");
    return first && second ? *first == *second : first == second;
}

std::string whyIncomparable(const gguf::Tensor* reference, const gguf::Tensor* variant) {
    if (!reference) return message("The reference lacks it.");
    if (!variant) return message("The variant lacks it.");
    if (reference->shape != variant->shape) {
        return message("It is {} in the reference and {} in the variant.", gguf::shapeText(*reference),
                       gguf::shapeText(*variant));
    }
    if (!reference->problem.empty()) return message("In the reference: {}", reference->problem);
    if (!variant->problem.empty()) return message("In the variant: {}", variant->problem);
    return {};
}

std::optional<std::string> firstUnmatchedTensor(const gguf::File& a, const gguf::File& b,
                                                std::string_view ignored) {
    for (const auto& [own, other] : {std::pair(&a, &b), {&b, &a}}) {
        for (const gguf::Tensor& tensor : own->tensors()) {
            if (tensor.name == ignored || models::isBesideTheModel(tensor)) continue;
            const gguf::Tensor* match = other->find(tensor.name);
            if (!match || match->shape != tensor.shape) return tensor.name;
        }
    }
    return std::nullopt;
}

bool isStoredAlike(const gguf::File& a, const gguf::File& b, std::string_view name) {
    const gguf::Tensor* first = a.find(name);
    const gguf::Tensor* second = b.find(name);
    if (!first || !second || first->typeId != second->typeId) return false;
    const std::span<const uint8_t> own = a.data(*first);
    const std::span<const uint8_t> other = b.data(*second);
    return std::equal(own.data(), own.data() + own.size(), other.data(), other.data() + other.size());
}

}  // namespace qs::compare
