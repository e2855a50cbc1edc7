#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json_field.h"
#include "gguf/metadata.h"

namespace qs::convert {

/// One tensor that a checkpoint must hold, and what it becomes.
struct TensorRule {
    std::string source;
    std::string target;
    std::vector<uint64_t> shape;  ///< In PyTorch's order.
    /// If not 0, the two halves of each run of this many rows are interleaved, so that the pairs which RoPE
    /// rotates become neighbours.
    uint64_t interleavedRows = 0;
    bool optional = false;
};

/// A vector that follows from the configuration, not from the checkpoint.
struct ComputedTensor {
    std::string name;
    std::vector<float> values;
};

/// What config.json says the GGUF file should hold, apart from the vocabulary.
struct Blueprint {
    std::string architecture;
    uint32_t vocabularySize = 0;
    /// Keys lack the architecture's prefix.
    gguf::Metadata hyperparameters;
    std::vector<TensorRule> tensors;
    std::vector<ComputedTensor> computed;
};

/// Refuses, by name, architectures and settings that would not convert faithfully.
Blueprint makeBlueprint(const Field& config);

}  // namespace qs::convert
