#pragma once

// Attention a tile of positions at a time, with an online softmax. Keys are cached transposed, so both
// products are sums of a scalar times a cached row, and a query's result does not depend on the others in its
// tile.

#include "cpu/kernels/common.h"

namespace qs::cpu {

constexpr float minusInfinity = -__builtin_inff();

/// out[r] = out[r] * keep[r] + sum over k of factors[r][k] * halves[k], for `vectors` vectors of each row.
/// Without `keep`, starts from zero.
template <class V, int rows, int vectors>
QS_INLINE void weightedRows(const float* factors, int factorStride, const uint16_t* halves, int halfStride,
                            int count, const float* keep, float* out, int outStride) {
    constexpr int prefetchHalves = 2048;
    typename V::Floats sums[rows][vectors];
    unroll<rows * vectors>([&](int n) QS_LAMBDA {
        const int r = n / vectors;
        const int v = n % vectors;
        sums[r][v] =
            keep ? V::loadFloats(out + r * outStride + v * floatLanes) * V::splat(keep[r]) : V::splat(0);
    });
    for (int k = 0; k < count; ++k, halves += halfStride) {
        typename V::Floats cached[vectors];
        unroll<vectors>([&](int v) QS_LAMBDA {
            if (v % 2 == 0) __builtin_prefetch(halves + v * floatLanes + prefetchHalves);
            cached[v] = V::loadHalves(halves + v * floatLanes);
        });
        unroll<rows>([&](int r) QS_LAMBDA {
            const auto factor = V::splat(factors[r * factorStride + k]);
            unroll<vectors>([&](int v) QS_LAMBDA { sums[r][v] = V::fma(factor, cached[v], sums[r][v]); });
        });
    }
    unroll<rows * vectors>([&](int n) QS_LAMBDA {
        V::store(out + n / vectors * outStride + n % vectors * floatLanes, sums[n / vectors][n % vectors]);
    });
}

/// Turns a row's scores, of which `visible` count, into weights. Returns the factor for what came before.
template <class V>
QS_INLINE float softmaxStep(float* scores, int visible, float& maximum, float* laneTotals) {
    constexpr int vectors = keyTile / floatLanes;
    typename V::Floats values[vectors];
    auto top = V::splat(maximum);
    unroll<vectors>([&](int v) QS_LAMBDA {
        values[v] = V::loadFloats(scores + v * floatLanes);
        if (visible < keyTile)
            values[v] = V::keepFirst(visible - v * floatLanes, values[v], V::splat(minusInfinity));
        top = V::max(top, values[v]);
    });
    const float previous = maximum;
    maximum = V::largest(top);
    const float keep = maximum == previous ? 1 : __builtin_expf(previous - maximum);
    auto totals = V::loadFloats(laneTotals) * V::splat(keep);
    unroll<vectors>([&](int v) QS_LAMBDA {
        const auto weights = exponential<V>(values[v] - V::splat(maximum));
        V::store(scores + v * floatLanes, weights);
        totals = totals + weights;
    });
    V::store(laneTotals, totals);
    return keep;
}

template <class V, int rows>
[[gnu::noinline]] void attendToTile(const AttentionTask& task, int firstRow, int position) {
    constexpr int wide = V::attentionVectors * floatLanes;
    int visible = 0;
    for (int r = 0; r < rows; ++r) {
        if (task.limits[firstRow + r] - position > visible) visible = task.limits[firstRow + r] - position;
    }
    if (visible == 0) return;
    visible = smaller(visible, keyTile);

    alignas(cacheLine) float scores[rows][keyTile];
    const uint16_t* keys = task.keys + static_cast<size_t>(position) * task.keySize;
    for (int at = 0; at < keyTile; at += wide) {
        weightedRows<V, rows, V::attentionVectors>(task.queries + firstRow * task.keySize, task.keySize,
                                                   keys + at, keyTile, task.keySize, nullptr, scores[0] + at,
                                                   keyTile);
    }
    float keep[rows];
    for (int r = 0; r < rows; ++r) {
        const int row = firstRow + r;
        keep[r] = softmaxStep<V>(scores[r], task.limits[row] - position, task.maxima[row],
                                 task.scratch + row * floatLanes);
    }
    const int stride = task.valueStride;
    const uint16_t* values = task.values + static_cast<size_t>(position) * stride;
    float* sums = task.sums + firstRow * stride;
    int at = 0;
    for (; at + wide <= stride; at += wide) {
        weightedRows<V, rows, V::attentionVectors>(scores[0], keyTile, values + at, stride, visible, keep,
                                                   sums + at, stride);
    }
    for (; at < stride; at += floatLanes) {
        weightedRows<V, rows, 1>(scores[0], keyTile, values + at, stride, visible, keep, sums + at, stride);
    }
}

template <class V>
void attend(const AttentionTask& task) {
    std::memset(task.sums, 0, sizeof(float) * task.rows * task.valueStride);
    std::memset(task.scratch, 0, sizeof(float) * task.rows * floatLanes);
    // Finite, so that a row which sees nothing here gets weights of 0 and not NaN.
    for (int row = 0; row < task.rows; ++row) task.maxima[row] = -__FLT_MAX__;
    for (int position = task.begin; position < task.end; position += keyTile) {
        for (int row = 0; row < task.rows; row += V::attentionRows) {
            const int rows = smaller(V::attentionRows, task.rows - row);
            unroll<V::attentionRows>([&](auto fewer) QS_LAMBDA {
                if (rows == fewer + 1) attendToTile<V, fewer + 1>(task, row, position);
            });
        }
    }
    for (int row = 0; row < task.rows; ++row)
        task.totals[row] = V::sum(V::loadFloats(task.scratch + row * floatLanes));
}

}  // namespace qs::cpu
