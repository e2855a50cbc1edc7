#pragma once

// Blocks of 256 that index a codebook of points, each four or eight weights long. An "octet" is eight
// weights.

#include "quant/format.h"
#include "quant/formats/codebooks.h"

namespace qs::quant {

/// Codebooks of magnitudes, with a sign bit per weight and odd group scales.
template <int groupSize, int largest>
struct SignedLattice : BlockFormat<groupSize, largest, 2 * largest> {
protected:
    template <class V, int part, class Point>
    QS_INLINE static auto withSigns(uint64_t negative, Point point) {
        const auto middle = V::splatWord(eachByte(largest));
        const auto magnitudes = V::words([=](int i) QS_LAMBDA { return point(8 * part + i); });
        return V::select(negative, middle - magnitudes, middle + magnitudes);
    }

    /// Signs for a part whose octets store seven each, as sevenBits(octet); the eighth makes their count
    /// even.
    template <int part, class SevenBits>
    QS_INLINE static uint64_t evenSigns(SevenBits sevenBits) {
        uint64_t signs = 0;
        unroll<8>([&](int i) QS_LAMBDA { signs |= uint64_t{sevenBits(8 * part + i) & 127U} << (8 * i); });
        // Folding upwards gathers each byte's parity in its top bit, which no lower byte reaches.
        uint64_t parity = signs ^ signs << 4;
        parity ^= parity << 2;
        parity ^= parity << 1;
        return signs | (parity & eachByte(0x80));
    }

    /// The block's scale times `unit` times (2 * step + 1), for steps in the bytes of two words.
    template <class V>
    QS_INLINE static auto oddScales(const uint8_t* span, float unit, uint64_t low, uint64_t high = 0) {
        return halfAt<V>(span) * V::fromBytes(2 * low + eachByte(1), 2 * high + eachByte(1)) * V::splat(unit);
    }

    template <class V>
    QS_INLINE static auto nibbleScales(const uint8_t* span, const uint8_t* steps) {
        return oddScales<V>(span, 0.125F, spreadNibbles(read<uint32_t>(steps)),
                            spreadNibbles(read<uint32_t>(steps + 4)));
    }

    /// The top nibble of eight bytes that lie `stride` apart.
    QS_INLINE static uint64_t topNibbles(const uint8_t* first, int stride) {
        uint64_t steps = 0;
        unroll<8>([&](int g) QS_LAMBDA { steps |= uint64_t{first[g * stride]} >> 4 << (8 * g); });
        return steps;
    }
};

/// scale, then per group four index bytes and a word of 4 x 7 signs and a scale nibble.
struct IQ2_XXS : SignedLattice<32, 43> {
    static constexpr Layout layout = {Type::IQ2_XXS, "IQ2_XXS", 256, 66, {Field{0, 2, 33}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const uint64_t signs = evenSigns<part>(
            [=](int octet) QS_LAMBDA { return read<uint32_t>(span + 6 + octet / 4 * 8) >> (octet % 4 * 7); });
        return withSigns<V, part>(
            signs, [=](int octet) QS_LAMBDA { return iq2xxsPoints[span[2 + octet / 4 * 8 + octet % 4]]; });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 0.125F, topNibbles(span + 9, 8));
    }
};

/// scale, per octet a nine-bit index under seven signs, 16 scale nibbles.
struct IQ2_XS : SignedLattice<16, 43> {
    static constexpr Layout layout = {Type::IQ2_XS, "IQ2_XS", 256, 74, {Field{0, 2, 33}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const auto entry = [=](int octet)
                               QS_LAMBDA { return uint32_t{read<uint16_t>(span + 2 + 2 * octet)}; };
        return withSigns<V, part>(evenSigns<part>([=](int octet) QS_LAMBDA { return entry(octet) >> 9; }),
                                  [=](int octet) QS_LAMBDA { return iq2xsPoints[entry(octet) & 511]; });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return nibbleScales<V>(span, span + 66);
    }
};

/// scale, 32 index bytes, 32 sign bytes, two more index bits per octet, 16 scale nibbles.
struct IQ2_S : SignedLattice<16, 43> {
    static constexpr Layout layout = {Type::IQ2_S, "IQ2_S", 256, 82, {Field{0}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return withSigns<V, part>(read<uint64_t>(span + 34 + 8 * part), [=](int octet) QS_LAMBDA {
            return iq2sPoints[span[2 + octet] | (span[66 + octet / 4] >> (octet % 4 * 2) & 3) << 8];
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return nibbleScales<V>(span, span + 74);
    }
};

/// scale, 64 index bytes, per group a word of 4 x 7 signs and a scale nibble.
struct IQ3_XXS : SignedLattice<32, 62> {
    static constexpr Layout layout = {Type::IQ3_XXS, "IQ3_XXS", 256, 98, {Field{0}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const uint64_t signs = evenSigns<part>([=](int octet) QS_LAMBDA {
            return read<uint32_t>(span + 66 + octet / 4 * 4) >> (octet % 4 * 7);
        });
        return withSigns<V, part>(signs, [=](int octet) QS_LAMBDA {
            return iq3xxsPoints[span[2 + 2 * octet]] | uint64_t{iq3xxsPoints[span[3 + 2 * octet]]} << 32;
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 0.25F, topNibbles(span + 69, 4));
    }
};

/// scale, 64 index bytes, their ninth bits, 32 sign bytes, 8 scale nibbles.
struct IQ3_S : SignedLattice<32, 15> {
    static constexpr Layout layout = {Type::IQ3_S, "IQ3_S", 256, 110, {Field{0}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        const auto point = [=](int n) QS_LAMBDA {
            return uint64_t{iq3sPoints[span[2 + n] | (span[66 + n / 8] >> (n % 8) & 1) << 8]};
        };
        return withSigns<V, part>(read<uint64_t>(span + 74 + 8 * part), [=](int octet) QS_LAMBDA {
            return point(2 * octet) | point(2 * octet + 1) << 32;
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 1, spreadNibbles(read<uint32_t>(span + 106)));
    }
};

/// Points of -1, 0 and 1, shifted by an eighth either way. Counting in eighths keeps the codes whole.
template <int groupSize>
struct ShiftedLattice : BlockFormat<groupSize, 9, 18> {
protected:
    QS_INLINE static uint64_t shiftedPoint(int index, bool down) {
        return iq1Points[index] + (down ? 0 : eachByte(2));
    }

    /// `scale` eighths times (2 * step(g) + 1), for three-bit steps.
    template <class V, class Step>
    QS_INLINE static auto eighths(uint16_t scale, Step step) {
        uint64_t odd[2] = {};
        unroll<spanSize / groupSize>(
            [&](int g) QS_LAMBDA { odd[g / 8] |= (2 * (step(g) & 7ULL) + 1) << (g % 8 * 8); });
        return V::splatHalf(scale) * V::fromBytes(odd[0], odd[1]) * V::splat(0.125F);
    }
};

/// scale, 32 index bytes, per group a word of 4 x 3 more index bits, a step and the shift's sign.
struct IQ1_S : ShiftedLattice<32> {
    static constexpr Layout layout = {Type::IQ1_S, "IQ1_S", 256, 50, {Field{0}, Field{34, 2, 8}}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::words([=](int i) QS_LAMBDA {
            const int octet = 8 * part + i;
            const int word = read<uint16_t>(span + 34 + octet / 4 * 2);
            return shiftedPoint(span[2 + octet] | (word >> (octet % 4 * 3) & 7) << 8, word >> 15);
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return eighths<V>(read<uint16_t>(span), [=](int g) QS_LAMBDA { return span[35 + 2 * g] >> 4; });
    }
};

/// 32 index bytes, per octet a nibble of three more and the shift's sign, four words of four steps each.
/// The scale is spread over those words' top nibbles.
struct IQ1_M : ShiftedLattice<16> {
    static constexpr Layout layout = {Type::IQ1_M, "IQ1_M", 256, 56, {Field{48, 2, 4}, noField}};

    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span) {
        return V::words([=](int i) QS_LAMBDA {
            const int octet = 8 * part + i;
            const int nibble = span[32 + octet / 2] >> (octet % 2 * 4);
            return shiftedPoint(span[octet] | (nibble & 7) << 8, nibble & 8);
        });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        const auto words = read<uint64_t>(span + 48);
        const uint16_t scale =
            (words >> 12 & 0xF) | (words >> 24 & 0xF0) | (words >> 36 & 0xF00) | (words >> 48 & 0xF000);
        return eighths<V>(scale, [=](int g) QS_LAMBDA { return words >> (g / 4 * 16 + g % 4 * 3); });
    }
};

}  // namespace qs::quant
