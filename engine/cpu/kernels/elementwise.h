#pragma once

#include "cpu/kernels/common.h"

namespace qs::cpu {

template <class V>
void finishProduct(const float* product, const float* bias, const float* gate, const float* residual,
                   float* out, int count) {
    for (int at = 0; at < count; at += floatLanes) {
        const int left = count - at;
        auto value = loadSome<V>(product + at, left);
        if (bias) value = value + loadSome<V>(bias + at, left);
        if (gate) {
            const auto x = loadSome<V>(gate + at, left);
            value = value * (x / (V::splat(1) + exponential<V>(V::splat(0) - x)));
        }
        if (residual) value = value + loadSome<V>(residual + at, left);
        storeSome<V>(out + at, value, left);
    }
}

template <class V>
void rmsNorm(const float* in, const float* gain, float epsilon, float* out, int count) {
    auto squares = V::splat(0);
    for (int at = 0; at < count; at += floatLanes) {
        const auto value = loadSome<V>(in + at, count - at);
        squares = V::fma(value, value, squares);
    }
    const auto factor = V::splat(1 / __builtin_sqrtf(V::sum(squares) / count + epsilon));
    for (int at = 0; at < count; at += floatLanes) {
        const int left = count - at;
        storeSome<V>(out + at, loadSome<V>(in + at, left) * factor * loadSome<V>(gain + at, left), left);
    }
}

/// Left to the compiler's vectoriser, which needs the distances to be constants.
template <class V>
void rotate(float* __restrict head, const float* __restrict angles, int pairs, bool adjacent) {
    const auto turn = [&](size_t pair, size_t first, size_t second) QS_LAMBDA {
        const float cosine = angles[pair];
        const float sine = angles[pairs + pair];
        const float x = head[first];
        const float y = head[second];
        head[first] = x * cosine - y * sine;
        head[second] = x * sine + y * cosine;
    };
    if (adjacent) {
        for (int pair = 0; pair < pairs; ++pair) turn(pair, 2 * pair, 2 * pair + 1);
    } else {
        for (int pair = 0; pair < pairs; ++pair) turn(pair, pair, pairs + pair);
    }
}

template <class V>
float sumExponentials(const float* values, int count, float offset) {
    auto sums = V::splat(0);
    float rest[floatLanes] = {};
    for (int at = 0; at < count; at += floatLanes) {
        const auto powers = exponential<V>(loadSome<V>(values + at, count - at) - V::splat(offset));
        if (count - at >= floatLanes) {
            sums = sums + powers;
        } else {
            storeSome<V>(rest, powers, count - at);
        }
    }
    return V::sum(sums + loadSome<V>(rest, floatLanes));
}

/// Writes whole vectors, padding with zeros.
template <class V>
void toHalves(const float* in, uint16_t* out, int count) {
    for (int at = 0; at < count; at += floatLanes) V::storeHalves(out + at, loadSome<V>(in + at, count - at));
}

}  // namespace qs::cpu
