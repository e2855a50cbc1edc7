#pragma once

// Blocks on their way into and out of lanes.

#include "base/arithmetic.h"
#include "encode/block_encoder.h"
#include "encode/kernels/lanes.h"

namespace qs::encode {
namespace {

/// Numbers to approximate. The error of each counts by its cost.
struct Group {
    const Floats* values;
    const Floats* costs;
    int size;

    Group part(int index, int partSize) const {
        return {values + index * partSize, costs + index * partSize, partSize};
    }
};

/// Adds up term(0) to term(count - 1), in four sums so that none waits for its last addition.
template <class Term>
QS_INLINE Floats sumOf(int count, Term term) {
    Floats sums[4] = {};
    for (int first = 0; first < count; first += 4)
        unroll<4>([&](int i) QS_LAMBDA { sums[i] += term(first + i); });
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// What a search chooses for a block: weight = scale * step * level + offset * offset step. Steps and codes
/// count from their lowest value.
template <int size>
struct Coded {
    Floats scale;
    Floats offset;
    Ints steps[size / 16];
    Ints offsetSteps[size / 16];
    Ints codes[size];      ///< For a lattice, one for each point.
    Ints signs[size / 8];  ///< Only for a lattice: a bit for each negative weight.
};

/// Where a batch's blocks lie in a job. The last batch may not fill its lanes.
struct Batch {
    const Job& job;
    const float* weights;
    size_t first;  ///< In weights.
    int blockSize;
    int blockCount;

    QS_INLINE const float* weightsOf(ptrdiff_t lane) const { return weights + lane * blockSize; }
    QS_INLINE uint8_t* output(int blockBytes) const { return job.blocks + first / blockSize * blockBytes; }
};

template <int blockSize, class Body>
QS_INLINE void forEachBatch(const Job& job, Body body) {
    for (size_t first = 0; first < job.count; first += lanes * blockSize) {
        const size_t left = (job.count - first) / blockSize;
        body(
            Batch{job, job.weights + first, first, blockSize, left < lanes ? static_cast<int>(left) : lanes});
    }
}

inline void loadTransposed(const float* const (&starts)[lanes], int size, Floats* out) {
    for (int at = 0; at < size; at += lanes) {
        Floats square[lanes];
        unroll<lanes>([&](int lane) QS_LAMBDA { square[lane] = read<Floats>(starts[lane] + at); });
        transpose(square);
        unroll<lanes>([&](int row) QS_LAMBDA { out[at + row] = square[row]; });
    }
}

inline void loadWeights(const Batch& batch, Floats* weights) {
    const float* starts[lanes];
    for (int lane = 0; lane < lanes; ++lane)
        starts[lane] = batch.weightsOf(lane < batch.blockCount ? lane : 0);
    loadTransposed(starts, batch.blockSize, weights);
    // No block can hold anything beyond these, and between them no sum overflows or turns denormal.
    constexpr float smallest = 1e-10F;
    constexpr float largest = 1e9F;
    for (int i = 0; i < batch.blockSize; ++i)
        weights[i] = abs(weights[i]) >= smallest ? clamp(weights[i], -largest, largest) : Floats{};
}

/// Each weight's importance, as a multiple of its block's mean.
inline void loadImportance(const Batch& batch, Floats* costs) {
    // A column that the calibration text left idle may matter for another text.
    constexpr float idle = 1e-3F;
    // Real columns lie seven powers of ten apart. Sums of floats would lose anything further.
    constexpr float least = 1e-6F;
    const float* starts[lanes];
    size_t column = batch.first % batch.job.columns;
    for (const float*& start : starts) {
        start = batch.job.importance + column;
        column += batch.blockSize;
        if (column == batch.job.columns) column = 0;
    }
    loadTransposed(starts, batch.blockSize, costs);
    const Floats total =
        sumOf(batch.blockSize, [&](int i) QS_LAMBDA { return costs[i] = clamp(costs[i], 0, 1e35F); });
    const Floats factor = reciprocal(total / static_cast<float>(batch.blockSize));
    for (int i = 0; i < batch.blockSize; ++i)
        costs[i] = fma(costs[i], factor, costs[i] > 0 ? splat(least) : splat(idle));
}

/// `bytes` has a vector for each byte of a block, and zeros up to a multiple of four.
template <int blockBytes>
void storeBlocks(const Batch& batch, const Ints* bytes) {
    constexpr int words = divideUp(blockBytes, 4);
    Floats blocks[lanes][divideUp(words, lanes)];
    for (int first = 0; first < words; first += lanes) {
        Floats square[lanes];
        unroll<lanes>([&](int row) QS_LAMBDA {
            square[row] = Floats{};
            if (first + row >= words) return;
            const Ints* four = bytes + 4 * (first + row);
            square[row] = fromBits(four[0] | four[1] << 8 | four[2] << 16 | four[3] << 24);
        });
        transpose(square);
        unroll<lanes>([&](int lane) QS_LAMBDA { blocks[lane][first / lanes] = square[lane]; });
    }
    uint8_t* out = batch.output(blockBytes);
    for (int lane = 0; lane < batch.blockCount; ++lane)
        std::memcpy(out + lane * blockBytes, blocks[lane], blockBytes);
}

}  // namespace
}  // namespace qs::encode
