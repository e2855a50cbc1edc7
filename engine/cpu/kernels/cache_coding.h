#pragma once

// Turning and rounding vectors for the quantized cache; see docs/kv-cache.md.

#include "cpu/kernels/common.h"

namespace qs::cpu {

using graph::cacheBlock;

struct HadamardMatrix {
    alignas(cacheLine) float rows[floatLanes][floatLanes];
};

constexpr HadamardMatrix hadamardMatrix = [] {
    HadamardMatrix matrix = {};
    for (int i = 0; i < floatLanes; ++i) {
        for (int j = 0; j < floatLanes; ++j) matrix.rows[i][j] = __builtin_parity(i & j) ? -1 : 1;
    }
    return matrix;
}();

template <class V>
void hadamard(const float* in, int count, float factor, const graph::CacheCoding& coding, float* vector) {
    const int width = coding.width;
    const int rotation = coding.rotation;
    if (rotation > 1) factor /= __builtin_sqrtf(rotation);
    for (int at = 0; at < width; at += floatLanes)
        storeSome<V>(vector + at, loadSome<V>(in + at, count - at) * V::splat(factor), width - at);
    if (rotation == 1) return;
    // Within a vector it is a product with the matrix, as that needs no shuffles.
    for (float* run = vector; run < vector + width; run += floatLanes) {
        auto sum = V::splat(0);
        for (int i = 0; i < floatLanes; ++i)
            sum = V::fma(V::splat(run[i]), V::loadFloats(hadamardMatrix.rows[i]), sum);
        V::store(run, sum);
    }
    for (int apart = floatLanes; apart < rotation; apart *= 2) {
        for (int at = 0; at < width; at += floatLanes) {
            if (at & apart) continue;
            const auto a = V::loadFloats(vector + at);
            const auto b = V::loadFloats(vector + at + apart);
            V::store(vector + at, a + b);
            V::store(vector + at + apart, a - b);
        }
    }
}

/// The nearest of the codes from -limit to limit - 1.
template <class V>
QS_INLINE auto nearestCode(const typename V::Floats& value, float limit) {
    const auto rounder = V::splat(0x1.8p23F);
    const auto negated = V::max(V::splat(1 - limit), rounder - (value + rounder));
    return V::max(V::splat(-limit), V::splat(0) - negated);
}

/// Each lane makes one trial.
template <class V>
float quantizeBlock(const float* block, const graph::CacheCoding& coding, int8_t* codes) {
    static_assert(graph::cacheTrials == floatLanes && cacheBlock == 2 * floatLanes);
    const typename V::Floats halves[] = {V::loadFloats(block), V::loadFloats(block + floatLanes)};
    const float magnitude = V::largestMagnitude(halves[0], halves[1]);
    if (!(magnitude >= 1e-12F && magnitude <= __FLT_MAX__)) {
        std::memset(codes, 0, cacheBlock);
        return magnitude;
    }
    const auto negated = V::max(V::splat(0) - halves[0], V::splat(0) - halves[1]);
    const float peak = V::largest(negated) < magnitude ? magnitude : -magnitude;
    const auto limit = static_cast<float>(1 << (coding.bits - 1));
    float factors[floatLanes];
    for (int trial = 0; trial < floatLanes; ++trial)
        factors[trial] = -(coding.firstPeak + trial * coding.peakStep) / peak;

    // From the rounding errors, as sums of whole values would lose the small differences between trials.
    const auto factor = V::loadFloats(factors);
    auto squares = V::splat(0);
    auto along = squares;
    auto errors = squares;
    for (int i = 0; i < cacheBlock; ++i) {
        const auto scaled = V::splat(block[i]) * factor;
        const auto error = nearestCode<V>(scaled, limit) - scaled;
        squares = V::fma(scaled, scaled, squares);
        along = V::fma(error, scaled, along);
        errors = V::fma(error, error, errors);
    }
    const auto gain = V::splat(1) + along / squares;
    float gains[floatLanes];
    float fits[floatLanes];
    V::store(gains, gain);
    const auto fit = (along * along / squares - errors) / (squares * gain * gain);
    V::store(fits, fit);
    const float bestFit = V::largest(fit);
    int best = 0;
    for (int trial = floatLanes - 1; trial >= 0; --trial) best = fits[trial] == bestFit ? trial : best;
    for (int half = 0; half < 2; ++half)
        V::storeBytes(codes + half * floatLanes,
                      nearestCode<V>(halves[half] * V::splat(factors[best]), limit));
    return 1 / (factors[best] * gains[best]);
}

}  // namespace qs::cpu
