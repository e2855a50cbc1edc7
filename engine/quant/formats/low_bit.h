#pragma once

// Binary and ternary weights, with one scale for a long block.

#include "quant/format.h"

namespace qs::quant {

/// scale, 128 sign bits.
struct Q1_0 : BlockFormat<32, 1, 2> {
    static constexpr Layout layout = {Type::Q1_0, "Q1_0", 128, 18, {Field{0}, noField}};
    static constexpr int storedGroup = 128;
    static constexpr int highestStored = 1;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const auto positive = read<uint64_t>(span + part / 2 * 18 + 2 + part % 2 * 8);
        return V::select(positive, V::splatWord(eachByte(2)), V::splatWord(0));
    }
    template <class V, int part>
    QS_INLINE static auto storedCodes(const uint8_t* span) {
        return bitField<V, 1, 1, 1, 1, 1>(codes<V, part>(span));
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return blockHalves<V, 128, 18>(span);
    }
};

/// scale, 64 two-bit codes in order.
struct Q2_0 : BlockFormat<32, 1, 3> {
    static constexpr Layout layout = {Type::Q2_0, "Q2_0", 64, 18, {Field{0}, noField}};
    static constexpr int storedGroup = 64;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::words(
            [=](int i) QS_LAMBDA { return spreadBitPairs(read<uint16_t>(span + 18 * part + 2 + 2 * i)); });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return blockHalves<V, 64, 18>(span);
    }
};

/// Runs of 32, 16 and 4 bytes, then the scale. Digit n of every byte in a run comes before digit n + 1.
struct TQ1_0 : BlockFormat<32, 1, 2> {
    static constexpr Layout layout = {Type::TQ1_0, "TQ1_0", 256, 54, {Field{52}, noField}};
    static constexpr int storedGroup = 256;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::words([=](int i) QS_LAMBDA {
            const int word = 8 * part + i;
            if (word < 20) return digits(read<uint64_t>(span + word % 4 * 8), word / 4);
            if (word < 30) return digits(read<uint64_t>(span + 32 + word % 2 * 8), word / 2 - 10);
            const auto last = read<uint32_t>(span + 48);
            return digits(last, word % 2 * 2) | digits(last, word % 2 * 2 + 1) << 32;
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return halfAt<V>(span + 52);
    }

private:
    /// Each byte is a base-three fraction of 256; this gives the digit at `place` of all eight.
    QS_INLINE static uint64_t digits(uint64_t fractions, int place) {
        constexpr uint64_t lowBytes = 0x00FF00FF00FF00FF;
        constexpr uint64_t powers[] = {1, 3, 9, 27, 81};
        const auto carried = [&](uint64_t bytes) QS_LAMBDA {
            return ((bytes & lowBytes) * powers[place] & lowBytes) * 3 & ~lowBytes;
        };
        return carried(fractions) >> 8 | carried(fractions >> 8);
    }
};

/// 64 bytes of two-bit codes, scale.
struct TQ2_0 : BlockFormat<32, 1, 3> {
    static constexpr Layout layout = {Type::TQ2_0, "TQ2_0", 256, 66, {Field{64}, noField}};
    static constexpr int storedGroup = 256;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return bitPairs<V, part>(span);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return halfAt<V>(span + 64);
    }
};

}  // namespace qs::quant
