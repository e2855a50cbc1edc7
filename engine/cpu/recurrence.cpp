#include "cpu/recurrence.h"

#include <cmath>
#include <cstring>
#include <utility>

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

void runConvolution(const graph::Convolution& op, const float* input, const float* tokenTaps, int parts,
                    const RecurrentData& data, const Workspace& workspace) {
    const size_t width = op.taps.rows;
    const int perTask = tokenTaps ? op.taps.rows / parts : convolvedColumns;
    workspace.forRows(
        divideUp(op.taps.rows, perTask), perTask * static_cast<int>(data.tokens.size()), [&](int task) {
            const int first = task * perTask;
            const int columns = std::min(perTask, op.taps.rows - first);
            for (size_t index = 0; index < data.tokens.size(); ++index) {
                const graph::BatchToken& token = data.tokens[index];
                float* history = data.states + token.sequence * data.stateFloats + first;
                for (int line = 0; token.position == 0 && line < op.history(); ++line)
                    std::fill_n(history + line * width, columns, 0);
                const size_t at = index * width + first;
                workspace.kernels.convolve({input + at, data.vectors[0] + first, history, width,
                                            op.taps.columns, op.dilation,
                                            advanced(tokenTaps, (index * parts + task) * op.taps.columns),
                                            columns, op.appliesSilu, data.out + at});
            }
        });
}

void runNgramEmbed(const graph::NgramEmbed& op, const RecurrentData& data, const Workspace& workspace) {
    // Each row's number waits where the row will go, so that threads can then wait for the disk together.
    const size_t size = op.table.columns;
    float* place = data.out;
    for (const graph::BatchToken& token : data.tokens) {
        const std::span earlier(data.states + token.sequence * data.stateFloats, data.stateFloats);
        if (token.position == 0) std::ranges::fill(earlier, op.restart);
        for (const graph::NgramEmbed::Head& head : op.heads) {
            uint64_t hash = token.token * op.multipliers[0];
            for (int back = 1; back < head.tokens; ++back)
                hash ^= static_cast<uint64_t>(earlier[back - 1]) * op.multipliers[back];
            const auto row = static_cast<uint32_t>(head.firstRow + hash % head.rows);
            std::memcpy(std::exchange(place, place + size), &row, sizeof row);
        }
        std::shift_right(earlier.begin(), earlier.end(), 1);
        std::ranges::fill(earlier.first(token.token == op.restart ? earlier.size() : 1), token.token);
    }
    workspace.team.share(static_cast<int>(data.tokens.size() * op.heads.size()), [&](int index, int) {
        float* out = data.out + index * size;
        uint32_t row = 0;
        std::memcpy(&row, out, sizeof row);
        op.table.type->decode(op.table.data + row * op.table.rowBytes(), out, size);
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
