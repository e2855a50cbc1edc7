#pragma once

#include "base/json_field.h"
#include "convert/tensor_rule.h"
#include "gguf/metadata.h"

namespace qs::convert {

using Shape = std::vector<uint64_t>;

struct Sizes {
    uint32_t layers = 0;
    uint32_t context = 0;
    uint32_t vocabulary = 0;
    uint32_t width = 0;
    uint32_t feedForward = 0;
    uint32_t heads = 0;
    uint32_t kvHeads = 0;
    uint32_t headSize = 0;
};

/// A size in config.json. Without a `fallback` it is required.
uint32_t readSize(const Field& field, uint32_t fallback = 0, uint32_t highest = 1 << 22);

/// A vector that follows from the configuration, not from the checkpoint.
struct ComputedTensor {
    std::string name;
    std::vector<float> values;
};

/// What the GGUF file should hold, apart from the vocabulary.
struct Blueprint {
    std::string architecture;
    Field config;  ///< The text model's part of config.json.
    Sizes sizes;
    float normOffset = 0;  ///< What the family adds to its norms' stored weights.
    /// The tensors that no rule has taken yet, named as in a text-only checkpoint.
    SourceTensors unclaimed = {};
    gguf::Metadata hyperparameters = {};
    std::vector<TensorRule> tensors = {};
    std::vector<ComputedTensor> computed = {};
    std::vector<std::string> notes = {};

    /// `key` lacks the architecture's prefix.
    void set(const std::string& key, const gguf::Value& value) {
        hyperparameters.set(architecture + "." + key, value);
    }
    template <class T>
    void set(const std::string& key, const T& value) {
        set(key, gguf::Value::scalar(value));
    }
};

/// Adds the rules for tensors whose names start with `from` in the checkpoint and with `to` in the GGUF file.
/// A rule that it returns is valid until the next is added.
struct Block {
    Blueprint& blueprint;
    std::string from;
    std::string to;

    static Block layer(Blueprint& blueprint, uint32_t index);

    bool has(const std::string& source) const { return blueprint.unclaimed.contains(from + source); }
    /// All rows of a tensor. One that is missing or has another shape is an error.
    Piece take(const std::string& source, const Shape& shape, Shuffle rowOrder = {}) const;
    TensorRule& add(const std::string& target, Shape shape, std::vector<Piece> pieces) const;

    /// These take names without ".weight" or ".bias".
    TensorRule& weight(const std::string& source, const std::string& target, const Shape& shape,
                       Shuffle rowOrder = {}) const;
    void linear(const std::string& source, const std::string& target, const Shape& shape, bool hasBias,
                Shuffle rowOrder = {}) const;
    /// Writes the gain that the model multiplies by, times `factor`.
    void norm(const std::string& source, const std::string& target, uint64_t size, float factor = 1) const;
};

}  // namespace qs::convert
