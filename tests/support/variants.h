#pragma once

// Tiny models as variants of one another.

#include "compare/sample_text.h"
#include "compare/variant.h"
#include "encode/encode.h"
#include "support/support.h"
#include "support/tiny_model.h"

namespace qs::test {

/// Encodes the tensor anew, after passing each of its weights through `change`.
template <class Change>
void recode(TinyTensor& tensor, quant::Type type, Change change) {
    const quant::TypeInfo& from = quant::info(tensor.type);
    std::vector<float> weights(tensor.bytes.size() / from.blockBytes * from.blockSize);
    from.decode(tensor.bytes.data(), weights.data(), weights.size());
    for (float& weight : weights) weight = change(weight);
    tensor.type = type;
    tensor.bytes.resize(quant::info(type).bytesFor(weights.size()));
    encode::encodeRows(type, weights, weights.size(), {}, tensor.bytes.data());
}

inline TinyModel quantized(TinyModel model, quant::Type type) {
    for (TinyTensor& tensor : model.tensors) {
        if (tensor.shape.size() > 1) recode(tensor, type, std::identity());
    }
    return model;
}

inline TinyModel withScaled(TinyModel model, const std::string& name, float factor) {
    recode(model.tensor(name), model.tensor(name).type, [=](float weight) { return weight * factor; });
    return model;
}

inline compare::Variant variantOf(const TinyModel& model, const std::filesystem::path& path) {
    return {gguf::File::open(model.write(path))};
}

/// The tiny vocabulary makes about one token of each byte.
inline compare::SampleText textOf(size_t bytes) {
    return {"Test text", compare::bundledText().content.substr(0, bytes)};
}

inline bool isNear(double actual, double expected, double tolerance) {
    if (std::abs(actual - expected) <= tolerance * std::abs(expected)) return true;
    qWarning("%.9g is not near %.9g", actual, expected);
    return false;
}

/// Fails the test by throwing if there is no value.
template <class T>
T present(const std::optional<T>& value) {
    if (!value) throw std::logic_error("a value is missing");
    return *value;
}

}  // namespace qs::test
