#pragma once

// Loops that do nothing but what limits decode and prefill.

#include "cpu/kernels/common.h"

namespace qs::cpu {

template <class V>
QS_INLINE void keepAlive(const auto& vector) {
    alignas(cacheLine) uint8_t bytes[vectorBytes];
    V::store(bytes, vector);
    asm volatile("" : : "r"(bytes) : "memory");
}

template <class V>
void probeMemory(const uint8_t* bytes, size_t count) {
    constexpr int streams = 4;
    const size_t length = count / streams / cacheLine * cacheLine;
    auto seen = V::splatWord(0);
    for (size_t at = 0; at < length; at += cacheLine) {
        unroll<streams>([&](int s) QS_LAMBDA {
            __builtin_prefetch(bytes + s * length + at + 2048);
            seen = seen | V::load(bytes + s * length + at);
        });
    }
    keepAlive<V>(seen);
}

template <class V>
constexpr int probeChains = V::tileVectors * 6;

template <class V>
void probeArithmetic(int rounds) {
    // The fastest kind, which four-bit codes take. All rounds count as steps within one group.
    typename V::template Dot<15, 8> dots[probeChains<V>];
    uint32_t operands[floatLanes] = {};
    for (int round = 0; round < rounds; ++round) {
        // As far as the compiler knows the operands change, so it cannot hoist or merge the products.
        asm volatile("" : : "r"(operands) : "memory");
        const auto codes = V::load(operands);
        unroll<probeChains<V>>([&](int n) QS_LAMBDA { dots[n].add(1, codes, V::splat32(operands + n)); });
    }
    unroll<probeChains<V>>([&](int n) QS_LAMBDA {
        dots[n].add(7, V::splatWord(0), V::splatWord(0));
        keepAlive<V>(dots[n].total());
    });
}

template <class V>
void probeFloats(int rounds) {
    typename V::Floats sums[probeChains<V>] = {};
    float operands[floatLanes] = {};
    for (int round = 0; round < rounds; ++round) {
        asm volatile("" : : "r"(operands) : "memory");
        const auto factor = V::loadFloats(operands);
        unroll<probeChains<V>>([&](int n)
                                   QS_LAMBDA { sums[n] = V::fma(factor, V::splat(operands[n]), sums[n]); });
    }
    unroll<probeChains<V>>([&](int n) QS_LAMBDA { keepAlive<V>(sums[n]); });
}

}  // namespace qs::cpu
