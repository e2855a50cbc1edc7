#pragma once

#include "gguf/metadata.h"
#include "graph/ops.h"

namespace qs::models {

struct RopeShape {
    std::vector<double> frequencies;  ///< One per turned pair, with any scaling applied.
    float magnitude = 1;
    bool operator==(const RopeShape&) const = default;
};

struct LayerShape {
    graph::AttentionShape attention;
    float attentionScale = 0;
    RopeShape rope;
    int feedForward = 0;
};

struct Hyperparameters {
    int width = 0;
    int trainedContext = 0;
    float epsilon = 0;
    std::vector<LayerShape> layers;
};

/// Reads the keys under "ARCHITECTURE.". A missing, absurd or unimplemented value is refused by name.
Hyperparameters readHyperparameters(const gguf::Metadata& metadata, const std::string& architecture);

}  // namespace qs::models
