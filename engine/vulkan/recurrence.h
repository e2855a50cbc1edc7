#pragma once

#include <array>

#include "graph/ops.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

struct RecurrentCall {
    int tokens;
    Slice entries;
    std::array<Slice, 4> inputs;  ///< In the order of the op's members, as are the vectors.
    std::array<Slice, 2> vectors;
    Slice states;
    Slice out;
};

/// `parts` of the columns have tokens' own taps; 0 if none have.
void recordConvolution(Recorder& recorder, const graph::Convolution& op, int parts,
                       const RecurrentCall& call);
void recordDeltaRule(Recorder& recorder, const graph::DeltaRule& op, int keyHeads, const RecurrentCall& call);

}  // namespace qs::vulkan
