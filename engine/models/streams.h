#pragma once

// Parts for a hidden state of several streams side by side, from which each step reads a blend and to which
// it adds.

#include "models/builder.h"

namespace qs::models {

struct Blend {
    Value normed;
    std::optional<Value>
        openings;  ///< For each stream, how much it takes of what the step adds, before a sigmoid.
};

/// By the tensors whose names start with `stem`.
Blend blendStreams(Builder& b, Value streams, const std::string& stem, bool withOpenings = true);
Value addToStreams(Builder& b, Value streams, const Blend& blend, Value added);

NgramShape readNgrams(const Keys& keys);
/// Each stream takes as much of the last tokens' n-gram embedding as it asks for.
Value addNgrams(Builder& b, Value streams);

}  // namespace qs::models
