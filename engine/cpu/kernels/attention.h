#pragma once

// Attention a tile of positions at a time, with an online softmax. Keys are cached transposed, so both
// products are sums of a scalar times a cached row, and a query's result does not depend on the others in its
// tile. Quantized codes are multiplied as they are: a key's scale goes on its score, and a value's on its
// weight.

#include "cpu/kernels/cache_coding.h"

namespace qs::cpu {

constexpr float minusInfinity = -__builtin_inff();

/// The bytes that a column of `bits` takes in a line, or in a pair of lines that share them.
template <int bits>
constexpr int columnBytes = bits == 16 ? 2 : 1;

template <int bits>
QS_INLINE constexpr int tileBytesOf(int width) {
    return keyTile * width * bits / 8 + (bits < 16 ? 2 * keyTile * width / cacheBlock : 0);
}

/// sums[r][v] += factorOf(r, v, k) * vector v of line k, for the first `count` lines of a tile's codes.
/// Meanwhile it fetches as many bytes from `ahead` on, in their order, which memory serves best.
template <class V, int bits, int rows, int vectors, class FactorOf>
QS_INLINE void addLines(typename V::Floats (&sums)[rows][vectors], const uint8_t* codes, int columns,
                        int count, const uint8_t* ahead, FactorOf factorOf) {
    constexpr int together = bits == 4 ? 2 : 1;
    constexpr int stride = floatLanes * columnBytes<bits>;
    for (int k = 0; k < count;
         k += together, codes += columns * columnBytes<bits>, ahead += vectors * stride) {
        unroll<together>([&](auto line) QS_LAMBDA {
            unroll<vectors>([&](int v) QS_LAMBDA {
                const uint8_t* bytes = codes + v * stride;
                if (line == 0 && v * stride % cacheLine == 0) __builtin_prefetch(ahead + v * stride, 0, 2);
                typename V::Floats cached;
                if constexpr (bits == 16) cached = V::loadHalves(bytes);
                if constexpr (bits == 8) cached = V::loadBytes(reinterpret_cast<const int8_t*>(bytes));
                if constexpr (bits == 4) cached = V::template loadNibbles<line == 1>(bytes);
                unroll<rows>([&](int r) QS_LAMBDA {
                    sums[r][v] = V::fma(V::splat(factorOf(r, v, k + line)), cached, sums[r][v]);
                });
            });
        });
    }
}

/// How many vectors of each of some rows are summed at once. Few rows take more, to keep enough sums going.
template <class V, int rows>
constexpr int vectorsFor = [] {
    int vectors = V::attentionVectors;
    while (2 * vectors * rows <= V::attentionVectors * V::attentionRows && vectors < keyTile / floatLanes)
        vectors *= 2;
    return vectors;
}();

/// Of 16 positions from `at` on, in the block that holds `dimension`.
template <class V, int bits>
QS_INLINE auto loadScales(const uint8_t* tile, int width, int dimension, int at) {
    const uint8_t* scales = tile + keyTile * bits / 8 * width + 2 * (dimension / cacheBlock * keyTile + at);
    __builtin_prefetch(scales + tileBytesOf<bits>(width), 0, 2);
    return V::loadHalves(scales);
}

template <class V, int bits, int rows>
QS_INLINE void scoreTile(const float* queries, const uint8_t* tile, int width,
                         float (&scores)[rows][keyTile]) {
    constexpr int vectors = vectorsFor<V, rows>;
    const int run = bits == 16 ? width : cacheBlock;
    for (int first = 0; first < width; first += run) {
        for (int at = 0; at < keyTile; at += vectors * floatLanes) {
            typename V::Floats sums[rows][vectors];
            forEachPair<rows, vectors>([&](int r, int v) QS_LAMBDA { sums[r][v] = V::splat(0); });
            const uint8_t* lines = tile + keyTile * bits / 8 * first;
            addLines<V, bits>(sums, lines + at * columnBytes<bits>, keyTile, run,
                              lines + tileBytesOf<bits>(width) + at * run * bits / 8,
                              [&](int r, int, int k) QS_LAMBDA { return (queries + r * width + first)[k]; });
            unroll<vectors>([&](int v) QS_LAMBDA {
                const int lane = at + v * floatLanes;
                if constexpr (bits < 16) {
                    const auto scales = loadScales<V, bits>(tile, width, first, lane);
                    unroll<rows>([&](int r) QS_LAMBDA {
                        sums[r][v] =
                            V::fma(sums[r][v], scales, first ? V::loadFloats(scores[r] + lane) : V::splat(0));
                    });
                }
                unroll<rows>([&](int r) QS_LAMBDA { V::store(scores[r] + lane, sums[r][v]); });
            });
        }
    }
}

/// The positions of a tile that a row sees.
struct Sight {
    int begin;
    int end;
};

/// Of 16 positions from `at` on, keeps those in sight.
template <class V>
QS_INLINE auto keepSeen(Sight sight, int at, const typename V::Floats& value,
                        const typename V::Floats& otherwise) {
    return V::keepFirst(sight.begin - at, otherwise, V::keepFirst(sight.end - at, value, otherwise));
}

/// Some rows' weights for the positions of one tile.
template <int rows>
struct TileWeights {
    alignas(cacheLine) float at[rows][keyTile];
    float keep[rows];    ///< The factor for what came before.
    Sight sights[rows];  ///< The other weights are 0.
    int mostVisible = 0;
    bool allVisible = true;
};

/// Adds `vectors` vectors of the weighted values, from dimension `first` on.
template <class V, int bits, int vectors, int rows>
QS_INLINE void mixVectors(const TileWeights<rows>& weights, const uint8_t* tile, int width, int first,
                          float* out) {
    constexpr int blocks = divideUp(vectors * floatLanes, cacheBlock);
    alignas(cacheLine) float scaled[blocks][rows][keyTile];
    for (int at = 0; bits < 16 && at < keyTile; at += floatLanes) {
        unroll<blocks>([&](int block) QS_LAMBDA {
            const auto scales = loadScales<V, bits>(tile, width, first + block * cacheBlock, at);
            unroll<rows>([&](int r) QS_LAMBDA {
                auto product = V::loadFloats(weights.at[r] + at) * scales;
                // A hidden scale may be NaN.
                if (!weights.allVisible) product = keepSeen<V>(weights.sights[r], at, product, V::splat(0));
                V::store(scaled[block][r] + at, product);
            });
        });
    }
    typename V::Floats sums[rows][vectors];
    const auto place = [&](int r, int v) QS_LAMBDA { return out + r * width + first + v * floatLanes; };
    forEachPair<rows, vectors>(
        [&](int r, int v) QS_LAMBDA { sums[r][v] = V::loadFloats(place(r, v)) * V::splat(weights.keep[r]); });
    addLines<V, bits>(sums, tile + first * columnBytes<bits>, width, weights.mostVisible,
                      tile + tileBytesOf<bits>(width) + first * keyTile * bits / 8,
                      [&](int r, int v, int k) QS_LAMBDA {
                          return bits == 16 ? weights.at[r][k] : scaled[v * floatLanes / cacheBlock][r][k];
                      });
    forEachPair<rows, vectors>([&](int r, int v) QS_LAMBDA { V::store(place(r, v), sums[r][v]); });
}

template <class V, int bits, int rows>
QS_INLINE void mixTile(const TileWeights<rows>& weights, const uint8_t* tile, int width, float* out) {
    constexpr int wide = vectorsFor<V, rows> * floatLanes;
    // What the width is a multiple of, as far as the registers allow.
    constexpr int narrow = bits == 16 ? floatLanes : smaller(wide, cacheBlock);
    int at = 0;
    for (; wide > narrow && at + wide <= width; at += wide)
        mixVectors<V, bits, wide / floatLanes>(weights, tile, width, at, out);
    for (; at < width; at += narrow) mixVectors<V, bits, narrow / floatLanes>(weights, tile, width, at, out);
}

/// Calls body(bits, tile) with the bits as a constant.
template <class Body>
QS_INLINE void withTile(const CachedTiles& tiles, int position, Body body) {
    const uint8_t* tile = tiles.bytes + position / keyTile % tiles.count * tiles.tileBytes;
    unroll<3>([&](auto n) QS_LAMBDA {
        if (tiles.bits == 4 << n) body(std::integral_constant<int, 4 << n>(), tile);
    });
}

/// Turns a row's scores into weights. Returns the factor for what came before.
template <class V>
QS_INLINE float softmaxStep(float* scores, Sight sight, float& maximum, float* laneTotals) {
    constexpr int vectors = keyTile / floatLanes;
    typename V::Floats values[vectors];
    auto top = V::splat(maximum);
    unroll<vectors>([&](int v) QS_LAMBDA {
        values[v] = V::loadFloats(scores + v * floatLanes);
        if (sight.begin > 0 || sight.end < keyTile)
            values[v] = keepSeen<V>(sight, v * floatLanes, values[v], V::splat(minusInfinity));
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

/// Of a tile's positions, a bit for each that the mask hides.
template <class V>
[[gnu::noinline]] uint64_t hiddenPositions(const float* mask, int position, int end, int blockSize) {
    uint64_t hidden = 0;
    for (int at = 0; at < end; at += blockSize) {
        const int block = (position + at) / blockSize;
        const bool seen = static_cast<int>(mask[block / graph::maskBits]) >> block % graph::maskBits & 1;
        if (!seen) hidden |= ~uint64_t{0} >> (keyTile - blockSize) << at;
    }
    return hidden;
}

/// Adds a row's biases to its scores for a tile, caps them, and hides what its mask does.
template <class V>
[[gnu::noinline]] void adjustScores(const AttentionTask& task, int row, int position, uint64_t hidden,
                                    float* __restrict scores) {
    const int own = task.limits[row] - 1 - position;
    for (int at = own < task.biasCount ? 0 : own - task.biasCount + 1; at < smaller(own + 1, keyTile); ++at)
        scores[at] += task.extras[row].biases[own - at];
    for (int at = 0; task.softCap > 0 && at < keyTile; at += floatLanes)
        V::store(scores + at, softCapped<V>(V::loadFloats(scores + at), task.softCap));
    for (; hidden != 0; hidden &= hidden - 1) scores[__builtin_ctzll(hidden)] = minusInfinity;
}

template <class V, int rows>
[[gnu::noinline]] void attendToTile(const AttentionTask& task, int firstRow, int position) {
    TileWeights<rows> weights;
    uint64_t hidden[rows] = {};
    for (int r = 0; r < rows; ++r) {
        const int limit = task.limits[firstRow + r] - position;
        const Sight sight = weights.sights[r] = {limit - task.window, smaller(limit, keyTile)};
        weights.allVisible &= sight.begin <= 0 && sight.end == keyTile;
        if (task.extras && task.extras[firstRow + r].mask)
            hidden[r] =
                hiddenPositions<V>(task.extras[firstRow + r].mask, position, sight.end, task.blockSize);
        if (~hidden[r] != 0 && sight.begin < keyTile && sight.end > weights.mostVisible)
            weights.mostVisible = sight.end;
    }
    if (weights.mostVisible == 0) return;

    withTile(task.keys, position, [&](auto bits, const uint8_t* tile) QS_LAMBDA {
        scoreTile<V, bits>(task.queries + firstRow * task.keys.width, tile, task.keys.width, weights.at);
    });
    for (int r = 0; r < rows; ++r) {
        const int row = firstRow + r;
        if (task.extras || task.softCap > 0) adjustScores<V>(task, row, position, hidden[r], weights.at[r]);
        weights.keep[r] = softmaxStep<V>(weights.at[r], weights.sights[r], task.maxima[row],
                                         task.scratch + row * floatLanes);
    }
    withTile(task.values, position, [&](auto bits, const uint8_t* tile) QS_LAMBDA {
        mixTile<V, bits>(weights, tile, task.values.width, task.sums + firstRow * task.values.width);
    });
}

template <class V>
void attend(const AttentionTask& task) {
    std::memset(task.sums, 0, sizeof(float) * task.rows * task.values.width);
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
