#pragma once

// A block format says how a span of 256 weights unpacks into small integers:
//
//     weight = scale * (code - zero) + offset
//
// with one scale and offset per group of 16 or 32 weights. It provides, for any instruction set V:
//
//     codes<V, part>(span)   the unsigned codes of weights 64 * part to 64 * part + 63
//     scales<V>(span)        lane g holds the scale of group g
//     offsets<V>(span)       likewise, if hasOffsets
//
// Decoding and every matrix kernel are built on those three. A float format provides load<V>(bytes) instead,
// which gives 16 weights.
//
// A format that looks its codes up may first fill its `Indices` in findIndices<V>(span, indices), which
// codes() then takes too.

#include <array>

#include "quant/simd.h"
#include "quant/types.h"

namespace qs::quant {

constexpr int spanSize = 256;
constexpr int spanParts = spanSize / vectorBytes;

/// A run of multi-byte numbers in a block, which big-endian files store the other way round.
struct Field {
    int offset = 0;
    int width = 2;
    int count = 1;
};

struct Layout {
    Type type;
    const char* name;
    int blockSize;
    int blockBytes;
    std::array<Field, 2> fields;
};

constexpr Field noField = {0, 0, 0};

template <int groupSize, int zeroCode, int largestCode, bool withOffsets = false>
struct BlockFormat {
    static constexpr int group = groupSize;
    static constexpr int zero = zeroCode;
    static constexpr int maxCode = largestCode;
    static constexpr bool hasOffsets = withOffsets;

    /// How the codes and scales look to someone who inspects the file. A format that turns its stored codes
    /// into others also provides storedCodes<V, part>(span), which counts from lowestStored.
    static constexpr int lowestStored = 0;
    static constexpr int highestStored = largestCode;
    static constexpr int storedGroup = groupSize;
    static constexpr float storedScaleFactor = 1;
};

/// For formats whose codes stand for signed numbers.
template <int groupSize, int zeroCode, int largestCode>
struct SignedFormat : BlockFormat<groupSize, zeroCode, largestCode> {
    static constexpr int lowestStored = -zeroCode;
    static constexpr int highestStored = largestCode - zeroCode;
};

template <class Format>
concept IsBlockFormat = requires { Format::group; };

template <class... Formats>
struct FormatList {};

constexpr uint64_t eachByte(uint8_t value) {
    return value * 0x0101010101010101ULL;
}

/// What a format works out for a span before its codes, which for most is nothing.
template <class V, class Format>
struct SpanCodes {
    QS_INLINE void prepare(const uint8_t* /*span*/) {}
    QS_INLINE void unpack(const uint8_t* span, typename V::Ints (&codes)[spanParts]) const {
        unroll<spanParts>([&](auto part) QS_LAMBDA { codes[part] = Format::template codes<V, part>(span); });
    }
};

template <class V, class Format>
    requires requires { typename Format::Indices; }
struct SpanCodes<V, Format> {
    typename Format::Indices indices;

    QS_INLINE void prepare(const uint8_t* span) {
        Format::template findIndices<V>(span, indices);
        // Reading each back from memory is far cheaper than the compiler's way of taking it from a register.
        asm("" : "+m"(indices));
    }
    QS_INLINE void unpack(const uint8_t* span, typename V::Ints (&codes)[spanParts]) const {
        unroll<spanParts>([&](auto part)
                              QS_LAMBDA { codes[part] = Format::template codes<V, part>(span, indices); });
    }
};

template <class V, class Format>
QS_INLINE void spanCodes(const uint8_t* span, typename V::Ints (&codes)[spanParts]) {
    SpanCodes<V, Format> unpacker;
    unpacker.prepare(span);
    unpacker.unpack(span, codes);
}

/// Takes the zero off without a borrow between bytes.
template <class V, class Format>
QS_INLINE auto signedLevels(const typename V::Ints& codes) {
    return (codes + V::splatWord(eachByte(128 - Format::zero))) ^ V::splatWord(eachByte(128));
}

/// The bits `mask` of every byte, after shifting each quarter of the vector right by its own count, or left.
template <class V, int mask, int a, int b, int c, int d>
QS_INLINE auto bitField(const typename V::Ints& bytes) {
    return V::template shiftRight<a, b, c, d>(bytes) & V::splatWord(eachByte(mask));
}

/// Two runs of 16 bytes that each hold 32 codes: the first 16 in the low nibbles, the rest in the high ones.
template <class V>
QS_INLINE auto splitNibbles(const uint8_t* first, const uint8_t* second) {
    return bitField<V, 15, 0, 4, 0, 4>(V::twice16(first, second));
}

/// Two-bit codes as most 256-blocks keep them: each run of 32 bytes holds four runs of 32 codes.
template <class V, int part, int toBit = 0>
QS_INLINE auto bitPairs(const uint8_t* bytes) {
    constexpr int low = part % 2 * 4 - toBit;
    return bitField<V, 3 << toBit, low, low, low + 2, low + 2>(V::twice32(bytes + part / 2 * 32));
}

/// Gives each of eight nibbles a byte.
QS_INLINE uint64_t spreadNibbles(uint32_t nibbles) {
    uint64_t word = nibbles;
    word = (word | word << 16) & 0x0000FFFF0000FFFF;
    word = (word | word << 8) & 0x00FF00FF00FF00FF;
    return (word | word << 4) & eachByte(15);
}

/// Gives each of eight two-bit fields a byte.
QS_INLINE uint64_t spreadBitPairs(uint16_t pairs) {
    uint64_t word = pairs;
    word = (word | word << 24) & 0x000000FF000000FF;
    word = (word | word << 12) & 0x000F000F000F000F;
    return (word | word << 6) & eachByte(3);
}

template <class V>
QS_INLINE auto halfAt(const uint8_t* bytes) {
    return V::splatHalf(read<uint16_t>(bytes));
}

/// Per group of 32, the half at the same place in each of a span's blocks.
template <class V, int blockSize, int blockBytes>
QS_INLINE auto blockHalves(const uint8_t* first) {
    return V::fromHalves([=](int g)
                             QS_LAMBDA { return read<uint16_t>(first + g * 32 / blockSize * blockBytes); });
}

/// A vector from lane(0) to lane(count - 1), for values that come from tables; zeros above.
template <class V, int count, class Lane>
QS_INLINE auto floatsOf(Lane lane) {
    float values[floatLanes] = {};
    for (int index = 0; index < count; ++index) values[index] = lane(index);
    return V::loadFloats(values);
}

}  // namespace qs::quant
