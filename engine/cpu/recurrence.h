#pragma once

#include "cpu/workspace.h"
#include "graph/backend.h"

namespace qs::cpu {

/// What recurrent ops have in common. Their tasks each take some columns through all the tokens.
struct RecurrentData {
    std::span<const graph::BatchToken> tokens;
    graph::Vectors<float> vectors;
    float* states;       ///< One for each sequence.
    size_t stateFloats;  ///< Of each.
    float* out;
};

/// `tokenTaps` may be null, and else has taps for each of the columns' `parts`.
void runConvolution(const graph::Convolution& op, const float* input, const float* tokenTaps, int parts,
                    const RecurrentData& data, const Workspace& workspace);

void runNgramEmbed(const graph::NgramEmbed& op, const RecurrentData& data, const Workspace& workspace);

struct DeltaInputs {
    const float* queriesAndKeys;
    int keyHeads;
    const float* values;
    const float* times;
    const float* strengths;
};

void runDeltaRule(const graph::DeltaRule& op, const DeltaInputs& inputs, const RecurrentData& data,
                  const Workspace& workspace);

}  // namespace qs::cpu
