#pragma once

// The ops that take each token's row by itself.

#include "graph/ops.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

struct RowCall {
    int rows;
    int width;
    Slice input;
    Slice out;
};

void recordRmsNorm(Recorder& recorder, const graph::RmsNorm& op, const RowCall& call, const Slice& gain,
                   const Slice& residual);
void recordCombine(Recorder& recorder, const graph::Combine& op, const RowCall& call, const Slice& gate,
                   const Slice& factor, const Slice& residual);
void recordColumns(Recorder& recorder, const graph::Columns& op, const RowCall& call);
/// The input is the left value.
void recordJoin(Recorder& recorder, const RowCall& call, int leftWidth, const Slice& right);
void recordRoute(Recorder& recorder, const graph::Route& op, const RowCall& call, int experts,
                 const Slice& preferences, const Slice& factors);
/// With a `route`, its shares weigh the parts.
void recordFold(Recorder& recorder, const graph::Fold& op, const RowCall& call, const Slice& route = {},
                const Slice& residual = {});
void recordClip(Recorder& recorder, const graph::Clip& op, const RowCall& call, const Slice& gain,
                const Slice& entries);
/// The input is the left value.
void recordDots(Recorder& recorder, const graph::Dots& op, const RowCall& call, const Slice& right);
void recordSoftmax(Recorder& recorder, const graph::Softmax& op, const RowCall& call);

/// Each frequency in turns per position, as a fraction of 2^64. A float would lose the angle at long
/// positions.
std::vector<uint64_t> turnsPerPosition(const graph::RopeAngles& op, int context);
/// The input is the batch's entries.
void recordRopeAngles(Recorder& recorder, const graph::RopeAngles& op, const RowCall& call,
                      const Slice& turns);

void recordRope(Recorder& recorder, const graph::Rope& op, const RowCall& call, const Slice& angles,
                int pairs, const Slice& gain);

void recordSelect(Recorder& recorder, const RowCall& call, const Slice& entries);

}  // namespace qs::vulkan
