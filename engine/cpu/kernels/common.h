#pragma once

// Kernels are compiled with the flags of their instruction set. So that the linker can never hand that code
// to a caller on an older CPU, everything they use is either a template on `V` or always inlined.

#include "base/arithmetic.h"
#include "cpu/kernel_set.h"
#include "quant/format.h"

namespace qs::cpu {

using quant::floatLanes;
using quant::Pack;
using quant::read;
using quant::unroll;
using quant::vectorBytes;

constexpr int cacheLine = 64;

QS_INLINE constexpr int smaller(int a, int b) {
    return a < b ? a : b;
}

/// Calls body(row, column) for each of a tile, with both known at compile time.
template <int rows, int columns, class Body>
QS_INLINE void forEachPair(Body body) {
    unroll<rows * columns>([&](int n) QS_LAMBDA { body(n / columns, n % columns); });
}

/// Hides where a pointer came from, so that the compiler neither copies a loop for each source nor keeps
/// every offset from it in a register of its own.
template <class T>
QS_INLINE T* opaque(T* pointer) {
    asm("" : "+r"(pointer));
    return pointer;
}

/// Up to 16 floats, with zeros after them.
template <class V>
QS_INLINE auto loadSome(const float* from, int count) {
    if (count >= floatLanes) [[likely]]
        return V::loadFloats(from);
    float padded[floatLanes] = {};
    if (count > 0) std::memcpy(padded, from, count * sizeof(float));
    return V::loadFloats(padded);
}

template <class V>
QS_INLINE void storeSome(float* to, const typename V::Floats& value, int count) {
    if (count >= floatLanes) [[likely]]
        return V::store(to, value);
    float padded[floatLanes];
    V::store(padded, value);
    std::memcpy(to, padded, count * sizeof(float));
}

/// Transposes 16 x 16 32-bit lanes. Strides are in bytes.
template <class V>
QS_INLINE void transpose(const void* from, size_t fromStride, void* to, size_t toStride) {
    for (int quarter = 0; quarter < 4; ++quarter) {
        typename V::Ints vectors[4];
        unroll<4>([&](int row) QS_LAMBDA {
            const uint8_t* first = static_cast<const uint8_t*>(from) + row * fromStride + 16 * quarter;
            vectors[row] =
                V::join16(first, first + 4 * fromStride, first + 8 * fromStride, first + 12 * fromStride);
        });
        V::interleave(vectors);
        unroll<4>([&](int column) QS_LAMBDA {
            V::store(static_cast<uint8_t*>(to) + (4 * quarter + column) * toStride, vectors[column]);
        });
    }
}

/// e^x to about one part in ten million; exactly 0 below -88, capped above 88, NaN for NaN.
template <class V>
QS_INLINE auto exponential(typename V::Floats x) {
    const auto zero = V::splat(0);
    x = zero - V::max(V::splat(-88), zero - V::max(V::splat(-88), x));
    // Adding and removing 1.5 * 2^23 rounds to a whole number. ln 2 comes in two parts to keep the rest
    // exact.
    const auto whole = V::fma(x, V::splat(1.44269504F), V::splat(0x1.8p23F)) - V::splat(0x1.8p23F);
    const auto rest = V::fma(whole, V::splat(2.12194440e-4F), V::fma(whole, V::splat(-0.693359375F), x));
    auto series = V::splat(1.0F / 720);
    constexpr float terms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    unroll<6>([&](int n) QS_LAMBDA { series = V::fma(series, rest, V::splat(terms[n])); });
    return series * V::powerOfTwo(whole);
}

/// factor * sigmoid(x).
template <class V>
QS_INLINE auto timesSigmoid(const typename V::Floats& factor, const typename V::Floats& x) {
    return factor / (V::splat(1) + exponential<V>(V::splat(0) - x));
}

/// cap * tanh(x / cap).
template <class V>
QS_INLINE auto softCapped(const typename V::Floats& x, float cap) {
    return timesSigmoid<V>(V::splat(2 * cap), x * V::splat(2 / cap)) - V::splat(cap);
}

}  // namespace qs::cpu
