#include "cpu/recurrence.h"

#include <cmath>

namespace qs::cpu {
namespace {

/// With their taps and history, these stay in the first-level cache.
constexpr int convolvedColumns = 512;
/// Likewise, in a head of 128.
constexpr int deltaColumns = 64;

float decayOf(float rate, float time) {
    const float softplus = time > 20 ? time : std::log1p(std::exp(time));
    // A smaller one would only make subnormal numbers, which are slow.
    return rate * softplus < -40 ? 0 : std::exp(rate * softplus);
}

}  // namespace

void runConvolution(const graph::Convolution& op, const float* input, const RecurrentData& data,
                    const Workspace& workspace) {
    const size_t width = op.taps.rows;
    const int work = convolvedColumns * static_cast<int>(data.tokens.size());
    workspace.forRows(divideUp(op.taps.rows, convolvedColumns), work, [&](int task) {
        const int first = task * convolvedColumns;
        const int columns = std::min(convolvedColumns, op.taps.rows - first);
        size_t at = first;
        for (const graph::BatchToken& token : data.tokens) {
            float* history = data.states + token.sequence * data.stateFloats + first;
            for (int tap = 0; token.position == 0 && tap + 1 < op.taps.columns; ++tap)
                std::fill_n(history + tap * width, columns, 0);
            workspace.kernels.convolve({input + at, data.vectors[0] + first, history, width, op.taps.columns,
                                        columns, op.appliesSilu, data.out + at});
            at += width;
        }
    });
}

void runDeltaRule(const graph::DeltaRule& op, const DeltaInputs& inputs, const RecurrentData& data,
                  const Workspace& workspace) {
    const int size = op.headSize;
    const int heads = op.valueHeads();
    const int tasksPerHead = divideUp(size, deltaColumns);
    workspace.team.share(heads * tasksPerHead, [&](int task, int) {
        const int head = task / tasksPerHead;
        const int first = task % tasksPerHead * deltaColumns;
        const int columns = std::min(deltaColumns, size - first);
        for (size_t index = 0; index < data.tokens.size(); ++index) {
            const graph::BatchToken& token = data.tokens[index];
            float* state = data.states + token.sequence * data.stateFloats +
                           static_cast<size_t>(head * size + first) * size;
            if (token.position == 0) std::fill_n(state, columns * size, 0);
            const size_t row = index * heads + head;
            const float* query =
                inputs.queriesAndKeys + (2 * index * inputs.keyHeads + head % inputs.keyHeads) * size;
            workspace.kernels.applyDeltaRule(
                {query, query + inputs.keyHeads * size, inputs.values + row * size + first, state, size,
                 columns, decayOf(data.vectors[0][head], inputs.times[row] + data.vectors[1][head]),
                 1 / (1 + std::exp(-inputs.strengths[row])), data.out + row * size + first});
        }
    });
}

}  // namespace qs::cpu
