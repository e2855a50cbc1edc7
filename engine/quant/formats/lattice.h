#pragma once

// Blocks of 256 that index a codebook of points, each four or eight weights long. An "octet" is eight
// weights.

#include "quant/format.h"
#include "quant/formats/codebooks.h"

namespace qs::quant {

constexpr uint64_t eachShort(uint16_t value) {
    return value * 0x0001000100010001ULL;
}

/// Codebooks of magnitudes, with a sign bit per weight and odd group scales.
template <int groupSize, int largest>
struct SignedLattice : SignedFormat<groupSize, largest, 2 * largest> {
protected:
    /// index(n) picks the span's point n. `negative` is what V::select takes.
    template <class V, int part, class Signs, class Entry, int size, class Index>
    QS_INLINE static auto withSigns(const Signs& negative, const Codebook<Entry, size>& points, Index index) {
        constexpr int first = part * vectorBytes / sizeof(Entry);
        const auto middle = V::splatWord(eachByte(largest));
        const auto magnitudes = V::gather(points.entries, [&](int i) QS_LAMBDA { return index(first + i); });
        return V::select(negative, middle - magnitudes, middle + magnitudes);
    }

    /// To the seven signs in each byte, adds the eighth, which makes their count even.
    template <class Bytes>
    QS_INLINE static Bytes evenSigns(const Bytes& sevens, const Bytes& topBits) {
        // Folding upwards gathers each byte's parity in its top bit, which no lower byte reaches.
        Bytes parity = sevens ^ sevens << 4;
        parity = parity ^ parity << 2;
        parity = parity ^ parity << 1;
        return sevens | (parity & topBits);
    }

    /// A part's signs, from two words that each start with 4 x 7 of them.
    QS_INLINE static uint64_t packedSigns(const uint8_t* first, const uint8_t* second) {
        uint64_t bits = read<uint32_t>(first) | uint64_t{read<uint32_t>(second)} << 32;
        bits = (bits & 0x00003FFF00003FFF) | (bits << 2 & 0x3FFF00003FFF0000);
        return evenSigns((bits & eachShort(0x007F)) | (bits << 1 & eachShort(0x7F00)), eachByte(0x80));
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
        const uint64_t signs = packedSigns(span + 6 + 16 * part, span + 14 + 16 * part);
        return withSigns<V, part>(signs, iq2xxsPoints,
                                  [=](int octet) QS_LAMBDA { return span[2 + octet / 4 * 8 + octet % 4]; });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 0.125F, topNibbles(span + 9, 8));
    }
};

/// scale, per octet a nine-bit index under seven signs, 16 scale nibbles.
struct IQ2_XS : SignedLattice<16, 43> {
    static constexpr Layout layout = {Type::IQ2_XS, "IQ2_XS", 256, 74, {Field{0, 2, 33}, noField}};

    struct alignas(vectorBytes) Indices {
        uint16_t points[32];
        uint8_t signs[64];  ///< In the even bytes.
    };

    template <class V>
    QS_INLINE static void findIndices(const uint8_t* span, Indices& indices) {
        const auto entries = V::load(span + 2);
        V::store(indices.points, entries & V::splatWord(eachShort(511)));
        const auto sevens = V::template shiftRight<9, 9, 9, 9>(entries) & V::splatWord(eachShort(127));
        V::store(indices.signs, evenSigns(sevens, V::splatWord(eachShort(0x80))));
    }
    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* /*span*/, const Indices& indices) {
        const auto ownOctet = V::words([](int octet) QS_LAMBDA { return eachByte(2 * octet); });
        return withSigns<V, part>(V::lookup(indices.signs + 16 * part, ownOctet), iq2xsPoints,
                                  [&](int octet) QS_LAMBDA { return indices.points[octet]; });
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
        return withSigns<V, part>(read<uint64_t>(span + 34 + 8 * part), iq2sPoints, [=](int octet) QS_LAMBDA {
            return span[2 + octet] | (span[66 + octet / 4] << (8 - octet % 4 * 2) & 0x300);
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
        const uint64_t signs = packedSigns(span + 66 + 8 * part, span + 70 + 8 * part);
        return withSigns<V, part>(signs, iq3xxsPoints, [=](int n) QS_LAMBDA { return span[2 + n]; });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 0.25F, topNibbles(span + 69, 4));
    }
};

/// scale, 64 index bytes, their ninth bits, 32 sign bytes, 8 scale nibbles.
struct IQ3_S : SignedLattice<32, 15> {
    static constexpr Layout layout = {Type::IQ3_S, "IQ3_S", 256, 110, {Field{0}, noField}};

    struct alignas(vectorBytes) Indices {
        uint16_t evenAndOdd[2][32];
    };

    template <class V>
    QS_INLINE static void findIndices(const uint8_t* span, Indices& indices) {
        const auto low = V::load(span + 2);
        const auto ninth = V::select(read<uint64_t>(span + 66), V::splatWord(eachByte(1)), V::splatWord(0));
        const auto lowBytes = V::splatWord(eachShort(0x00FF));
        V::store(indices.evenAndOdd[0], (low & lowBytes) | (ninth & lowBytes) << 8);
        V::store(indices.evenAndOdd[1], (V::template shiftRight<8, 8, 8, 8>(low) & lowBytes) |
                                            (ninth & V::splatWord(eachShort(0xFF00))));
    }
    template <class V, int part>
    QS_INLINE static auto codes(const uint8_t* span, const Indices& indices) {
        return withSigns<V, part>(read<uint64_t>(span + 74 + 8 * part), iq3sPoints,
                                  [&](int n) QS_LAMBDA { return indices.evenAndOdd[n % 2][n / 2]; });
    }
    template <class V>
    QS_INLINE static auto scales(const uint8_t* span) {
        return oddScales<V>(span, 1, spreadNibbles(read<uint32_t>(span + 106)));
    }
};

/// Points of -1, 0 and 1, shifted by an eighth either way. Counting in eighths keeps the codes whole.
template <int groupSize>
struct ShiftedLattice : SignedFormat<groupSize, 9, 18> {
protected:
    /// Weights whose bit in `down` is set shift down.
    template <class V, int part, class Index>
    QS_INLINE static auto shiftedPoints(uint64_t down, Index index) {
        const auto points =
            V::gather(iq1Points.entries, [=](int i) QS_LAMBDA { return index(8 * part + i); });
        return V::select(down, points, points + V::splatWord(eachByte(2)));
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
        const auto word = [=](int g) QS_LAMBDA { return uint64_t{read<uint16_t>(span + 34 + 2 * g)}; };
        const uint64_t down = (word(2 * part) >> 15 | word(2 * part + 1) >> 15 << 32) * 0xFFFFFFFF;
        return shiftedPoints<V, part>(down, [=](int octet) QS_LAMBDA {
            return span[2 + octet] | (word(octet / 4) >> (octet % 4 * 3) & 7) << 8;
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
        const uint64_t nibbles = spreadNibbles(read<uint32_t>(span + 32 + 4 * part));
        return shiftedPoints<V, part>((nibbles >> 3 & eachByte(1)) * 0xFF, [=](int octet) QS_LAMBDA {
            return span[octet] | (nibbles >> (octet % 8 * 8) & 7) << 8;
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
