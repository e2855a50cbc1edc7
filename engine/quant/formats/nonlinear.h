#pragma once

// Four-bit codes that index 16 unevenly spaced levels.

#include "quant/format.h"
#include "quant/formats/codebooks.h"

namespace qs::quant {

/// `Self` provides the nibbles as its stored codes.
template <class Self, int groupSize, int zeroCode, int largestCode, const Codebook<uint8_t, 16>& levels>
struct LevelTable : BlockFormat<groupSize, zeroCode, largestCode> {
    static constexpr int highestStored = 15;

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::lookup(levels.entries, Self::template storedCodes<V, part>(span));
    }
};

template <class Self>
using Iq4 = LevelTable<Self, 32, iq4Zero, 255, iq4Levels>;

template <class Self, int groupSize>
struct Fp4 : LevelTable<Self, groupSize, fp4Zero, 2 * fp4Zero, fp4Levels> {
    static constexpr float storedScaleFactor = 2;
};

/// scale, 16 bytes of nibbles.
struct IQ4_NL : Iq4<IQ4_NL> {
    static constexpr Layout layout = {Type::IQ4_NL, "IQ4_NL", 32, 18, {Field{0}, noField}};

    template <class V, int part>
    QS_INLINE static auto storedCodes(const uint8_t* span) {
        return splitNibbles<V>(span + 36 * part + 2, span + 36 * part + 20);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return blockHalves<V, 32, 18>(span);
    }
};

/// scale, the top two bits of eight group scales, their low nibbles, 128 bytes of nibbles.
struct IQ4_XS : Iq4<IQ4_XS> {
    static constexpr Layout layout = {Type::IQ4_XS, "IQ4_XS", 256, 136, {Field{0, 2, 2}, noField}};

    template <class V, int part>
    QS_INLINE static auto storedCodes(const uint8_t* span) {
        return splitNibbles<V>(span + 32 * part + 8, span + 32 * part + 24);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        const uint64_t steps =
            spreadNibbles(read<uint32_t>(span + 4)) | spreadBitPairs(read<uint16_t>(span + 2)) << 4;
        return halfAt<V>(span) * (V::fromBytes(steps, 0) - V::splat(32));
    }
};

/// A power-of-two scale byte, 16 bytes of E2M1 nibbles.
struct MXFP4 : Fp4<MXFP4, 32> {
    static constexpr Layout layout = {Type::MXFP4, "MXFP4", 32, 17, {noField, noField}};

    template <class V, int part>
    QS_INLINE static auto storedCodes(const uint8_t* span) {
        return splitNibbles<V>(span + 34 * part + 1, span + 34 * part + 18);
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return floatsOf<V, 8>([=](int g) QS_LAMBDA { return mxfp4Scales[span[17 * g]]; });
    }
};

/// Four unsigned E4M3 scales, then four runs of 8 bytes that each hold 16 E2M1 nibbles.
struct NVFP4 : Fp4<NVFP4, 16> {
    static constexpr Layout layout = {Type::NVFP4, "NVFP4", 64, 36, {noField, noField}};

    template <class V, int part>
    QS_INLINE static auto storedCodes(const uint8_t* span) {
        const auto nibbles = V::words(
            [=](int i) QS_LAMBDA { return read<uint64_t>(span + 36 * part + 4 + i / 2 * 8) >> (i % 2 * 4); });
        return nibbles & V::splatWord(eachByte(15));
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return floatsOf<V, 16>([=](int g) QS_LAMBDA { return nvfp4Scales[span[g / 4 * 36 + g % 4]]; });
    }
};

}  // namespace qs::quant
