#pragma once

#include "cpu/kernels/common.h"

namespace qs::cpu {

template <class V>
QS_INLINE auto gated(const typename V::Floats& x, const typename V::Floats& gate,
                     graph::Activation activation) {
    using enum graph::Activation;
    if (activation == Plain) return x * gate;
    if (activation == Silu) return x * timesSigmoid<V>(gate, gate);
    if (activation == Sigmoid) return timesSigmoid<V>(x, gate);
    if (activation == RootSigmoid) {
        float roots[floatLanes];
        V::store(roots, gate);
        for (float& root : roots) {
            const float size = __builtin_fabsf(root);
            root = __builtin_copysignf(__builtin_sqrtf(size < 1e-6F ? 1e-6F : size), root);
        }
        return timesSigmoid<V>(x, V::loadFloats(roots));
    }
    if (activation == Gelu) {
        const auto slope = V::fma(gate * gate, V::splat(1.59576912F * 0.044715F), V::splat(1.59576912F));
        return x * timesSigmoid<V>(gate, gate * slope);
    }
    const auto atMostSeven = [](const typename V::Floats& value) QS_LAMBDA {
        return V::splat(0) - V::max(V::splat(-7), V::splat(0) - value);
    };
    const auto limited = atMostSeven(gate);
    return (V::max(V::splat(-7), atMostSeven(x)) + V::splat(1)) *
           timesSigmoid<V>(limited, limited * V::splat(1.702F));
}

/// The `usual` steps have SiLU or no gate, and no caps.
template <class V, bool usual>
QS_INLINE void finishWith(const float* in, const Finish steps, float* out, int count) {
    const auto finishSome = [&](int at, int left) QS_LAMBDA {
        auto value = loadSome<V>(in + at, left);
        if (steps.bias) value = value + loadSome<V>(steps.bias + at, left);
        if (steps.gate) {
            auto gate = loadSome<V>(steps.gate + at, left);
            if (steps.gateBias) gate = gate + loadSome<V>(steps.gateBias + at, left);
            if (!usual && steps.caps.gate > 0)
                value = softCapped<V>(value, steps.caps.value) * softCapped<V>(gate, steps.caps.gate);
            value = gated<V>(value, gate, usual ? graph::Activation::Silu : steps.activation);
        }
        value = value * V::splat(steps.scale);
        if (!usual && steps.softCap > 0) value = softCapped<V>(value, steps.softCap);
        if (steps.residual) value = value + loadSome<V>(steps.residual + at, left);
        storeSome<V>(out + at, value, left);
    };
    // Whole vectors have a loop of their own, which then makes no calls and keeps its constants in registers.
    int at = 0;
    for (; at + floatLanes <= count; at += floatLanes) finishSome(at, floatLanes);
    if (at < count) finishSome(at, count - at);
}

template <class V>
void finish(const float* in, const Finish& steps, float* out, int count) {
    const bool usual = steps.softCap == 0 &&
                       (!steps.gate || (steps.activation == graph::Activation::Silu && steps.caps.gate == 0));
    usual ? finishWith<V, true>(in, steps, out, count) : finishWith<V, false>(in, steps, out, count);
}

template <class V>
float dot(const float* a, const float* b, int count) {
    auto sums = V::splat(0);
    for (int at = 0; at < count; at += floatLanes)
        sums = V::fma(loadSome<V>(a + at, count - at), loadSome<V>(b + at, count - at), sums);
    return V::sum(sums);
}

template <class V>
void rmsNorm(const float* in, const Norm& given, float* out, int count) {
    const Norm norm = given;
    const auto factor = V::splat(norm.scale / __builtin_sqrtf(dot<V>(in, in, count) / count + norm.epsilon));
    for (int at = 0; at < count; at += floatLanes) {
        const int left = count - at;
        auto value = loadSome<V>(in + at, left) * factor;
        if (norm.gain) value = value * loadSome<V>(norm.gain + at, left);
        if (norm.residual) value = value + loadSome<V>(norm.residual + at, left);
        storeSome<V>(out + at, value, left);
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
