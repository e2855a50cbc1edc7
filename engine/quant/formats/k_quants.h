#pragma once

// Blocks of 256 whose groups have small integer scales under one half-precision scale.

#include "quant/format.h"

namespace qs::quant {

/// One bit per weight: bit n of byte i belongs to weight 32 * n + i.
template <class V, int part, int toBit>
QS_INLINE auto bitPlane(const uint8_t* bytes) {
    constexpr int low = 2 * part - toBit;
    return bitField<V, 1 << toBit, low, low, low + 1, low + 1>(V::twice32(bytes));
}

/// 16 bytes (scale and minimum nibbles), 64 bytes of codes, scale, minimum.
struct Q2_K : BlockFormat<16, 0, 3, true> {
    static constexpr Layout layout = {Type::Q2_K, "Q2_K", 256, 84, {Field{80, 2, 2}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return bitPairs<V, part>(span + 16);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return halfAt<V>(span + 80) * nibbles<V>(span, 0);
    }
    template <class V>
    QS_INLINE static auto offsets(const uint8_t* span) {
        return V::splatHalf(read<uint16_t>(span + 82) ^ 0x8000) * nibbles<V>(span, 4);
    }

private:
    template <class V>
    QS_INLINE static auto nibbles(const uint8_t* span, int shift) {
        return V::fromBytes(read<uint64_t>(span) >> shift & eachByte(15),
                            read<uint64_t>(span + 8) >> shift & eachByte(15));
    }
};

/// 32 bytes of third bits, 64 of low bits, 12 of six-bit scales, scale.
struct Q3_K : BlockFormat<16, 4, 7> {
    static constexpr Layout layout = {Type::Q3_K, "Q3_K", 256, 110, {Field{108}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return bitPairs<V, part>(span + 32) | bitPlane<V, part, 2>(span);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        const auto low = read<uint64_t>(span + 96);
        const uint64_t top = read<uint32_t>(span + 104);
        const uint64_t high = top | (top >> 2) << 32;
        const auto eight = [=](int shift) QS_LAMBDA {
            return (low >> shift & eachByte(15)) | (high >> shift & eachByte(3)) << 4;
        };
        return halfAt<V>(span + 108) * (V::fromBytes(eight(0), eight(4)) - V::splat(32));
    }
};

/// scale, minimum, 12 bytes of six-bit scales and minimums, [32 bytes of fifth bits], 128 of nibbles.
template <int bits>
struct SixBitScaled : BlockFormat<32, 0, (1 << bits) - 1, true> {
    static constexpr int nibblesAt = bits == 5 ? 48 : 16;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const auto low = bitField<V, 15, 0, 0, 4, 4>(V::twice32(span + nibblesAt + 32 * part));
        if constexpr (bits == 4) return low;
        return low | bitPlane<V, part, 4>(span + 16);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return halfAt<V>(span) * sixBits<V>(span, 0);
    }
    template <class V>
    QS_INLINE static auto offsets(const uint8_t* span) {
        return V::splatHalf(read<uint16_t>(span + 2) ^ 0x8000) * sixBits<V>(span, 1);
    }

private:
    /// Four values fill the low bits of four bytes; the other four take their top bits and a nibble each.
    template <class V>
    QS_INLINE static auto sixBits(const uint8_t* span, int which) {
        const auto first = read<uint32_t>(span + 4 + 4 * which);
        const uint64_t rest =
            (read<uint32_t>(span + 12) >> (4 * which) & 0x0F0F0F0F) | (first >> 2 & 0x30303030);
        return V::fromBytes((first & 0x3F3F3F3F) | rest << 32, 0);
    }
};

struct Q4_K : SixBitScaled<4> {
    static constexpr Layout layout = {Type::Q4_K, "Q4_K", 256, 144, {Field{0, 2, 2}, noField}};
};
struct Q5_K : SixBitScaled<5> {
    static constexpr Layout layout = {Type::Q5_K, "Q5_K", 256, 176, {Field{0, 2, 2}, noField}};
};

/// 128 bytes of nibbles, 64 of top bits, 16 signed scales, scale.
struct Q6_K : BlockFormat<16, 32, 63> {
    static constexpr Layout layout = {Type::Q6_K, "Q6_K", 256, 210, {Field{208}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        constexpr int shift = part % 2 * 4;
        return bitField<V, 15, shift, shift, shift, shift>(V::load(span + part / 2 * 64)) |
               bitPairs<V, part, 4>(span + 128);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return halfAt<V>(span + 208) * V::fromBytes(read<uint64_t>(span + 192), read<uint64_t>(span + 200));
    }
};

/// A float scale, 256 signed bytes, 16 cached sums.
struct Q8_K : SignedFormat<32, 128, 255> {
    static constexpr int storedGroup = 256;
    static constexpr Layout layout = {Type::Q8_K, "Q8_K", 256, 292, {Field{0, 4}, Field{260, 2, 16}}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::load(span + 4 + 64 * part) ^ V::splatWord(eachByte(128));
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return V::splat(read<float>(span));
    }
};

}  // namespace qs::quant
