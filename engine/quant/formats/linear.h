#pragma once

// Evenly spaced codes in blocks of 32 that start with a half-precision scale.

#include "quant/format.h"

namespace qs::quant {

/// scale, [offset], [32 fifth bits], 16 bytes of nibbles.
template <int bits, bool withOffset>
struct NibbleBlocks : BlockFormat<32, withOffset ? 0 : 1 << (bits - 1), (1 << bits) - 1, withOffset> {
    static constexpr int fifthBitsAt = withOffset ? 4 : 2;
    static constexpr int nibblesAt = fifthBitsAt + (bits == 5 ? 4 : 0);
    static constexpr int bytes = nibblesAt + 16;
    static constexpr std::array<Field, 2> fields = {Field{0, 2, fifthBitsAt / 2},
                                                    bits == 5 ? Field{fifthBitsAt, 4} : noField};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const uint8_t* first = span + 2 * part * bytes;
        const uint8_t* second = first + bytes;
        const auto low = splitNibbles<V>(first + nibblesAt, second + nibblesAt);
        if constexpr (bits == 4) return low;
        const uint64_t fifth =
            read<uint32_t>(first + fifthBitsAt) | uint64_t{read<uint32_t>(second + fifthBitsAt)} << 32;
        return V::select(fifth, low | V::splatWord(eachByte(16)), low);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return blockHalves<V, 32, bytes>(span);
    }
    template <class V>
    QS_INLINE static auto offsets(const uint8_t* span) {
        return blockHalves<V, 32, bytes>(span + 2);
    }
};

struct Q4_0 : NibbleBlocks<4, false> {
    static constexpr Layout layout = {Type::Q4_0, "Q4_0", 32, bytes, fields};
};
struct Q4_1 : NibbleBlocks<4, true> {
    static constexpr Layout layout = {Type::Q4_1, "Q4_1", 32, bytes, fields};
};
struct Q5_0 : NibbleBlocks<5, false> {
    static constexpr Layout layout = {Type::Q5_0, "Q5_0", 32, bytes, fields};
};
struct Q5_1 : NibbleBlocks<5, true> {
    static constexpr Layout layout = {Type::Q5_1, "Q5_1", 32, bytes, fields};
};

/// scale, [a cached sum], 32 signed bytes.
template <int codesAt>
struct ByteBlocks : SignedFormat<32, 128, 255> {
    static constexpr int bytes = codesAt + 32;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const uint8_t* first = span + 2 * part * bytes + codesAt;
        return V::join32(first, first + bytes) ^ V::splatWord(eachByte(128));
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return blockHalves<V, 32, bytes>(span);
    }
};

struct Q8_0 : ByteBlocks<2> {
    static constexpr Layout layout = {Type::Q8_0, "Q8_0", 32, bytes, {Field{0}, noField}};
};
struct Q8_1 : ByteBlocks<4> {
    static constexpr Layout layout = {Type::Q8_1, "Q8_1", 32, bytes, {Field{0, 2, 2}, noField}};
};

}  // namespace qs::quant
