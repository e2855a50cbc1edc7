#pragma once

#include "base/half.h"
#include "quant/simd.h"

namespace qs::quant {

/// What formats need of an instruction set, in plain C++. A "quarter" is 16 consecutive bytes of a vector.
struct PortableSimd {
    using Ints = Pack<uint64_t>;
    using Floats = Pack<float>;

    static Ints load(const void* bytes) { return read<Ints>(bytes); }
    static Floats loadFloats(const void* floats) { return read<Floats>(floats); }
    static void store(void* to, const Ints& value) { std::memcpy(to, &value, sizeof value); }
    static void store(void* to, const Floats& value) { std::memcpy(to, &value, sizeof value); }

    /// A vector from 16 bytes at each address.
    static Ints join16(const uint8_t* a, const uint8_t* b, const uint8_t* c, const uint8_t* d) {
        const uint8_t* const quarters[] = {a, b, c, d};
        return words([&](int i) { return read<uint64_t>(quarters[i / 2] + i % 2 * 8); });
    }
    static Ints twice16(const uint8_t* a, const uint8_t* b) { return join16(a, a, b, b); }
    static Ints join32(const uint8_t* a, const uint8_t* b) { return join16(a, a + 16, b, b + 16); }
    static Ints twice32(const uint8_t* a) { return join32(a, a); }

    /// A vector from the 64-bit words word(0) to word(7).
    template <class Word>
    static Ints words(Word word) {
        return Ints::of(word);
    }
    /// A vector from table[index(0)], table[index(1)] and so on. Entries have 32 or 64 bits.
    template <class Entry, class Index>
    static Ints gather(const Entry* table, Index index) {
        return std::bit_cast<Ints>(Pack<Entry>::of([&](int i) { return table[index(i)]; }));
    }
    static Ints splatWord(uint64_t word) {
        return words([=](int) { return word; });
    }

    /// Shifts the words of each quarter by its own count, leftwards if that is negative. The bits that come
    /// in may be anything.
    template <int a, int b, int c, int d>
    static Ints shiftRight(const Ints& value) {
        constexpr int bits[] = {a, b, c, d};
        return words([&](int i) { return std::rotr(value.part[i], bits[i / 2]); });
    }

    /// table[index] for each byte; indices are below 16.
    static Ints lookup(const uint8_t* table, const Ints& indices) {
        uint8_t bytes[vectorBytes];
        store(bytes, indices);
        for (uint8_t& byte : bytes) byte = table[byte];
        return load(bytes);
    }

    /// Byte i comes from `set` if bit i of `bits` is set, and otherwise from `clear`.
    static Ints select(uint64_t bits, const Ints& set, const Ints& clear) {
        return select(words([=](int i) { return (bits >> (8 * i) & 0xFF) * 0x0101010101010101; }), set,
                      clear);
    }
    /// The same, with bit i % 8 of byte i of `bits` deciding.
    static Ints select(const Ints& bits, const Ints& set, const Ints& clear) {
        const Ints mask = words([&](int i) {
            const uint64_t own = bits.part[i] & 0x8040201008040201;
            return ((own + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101) * 0xFF;
        });
        return clear ^ ((set ^ clear) & mask);
    }

    static Floats splat(float value) {
        return Floats::of([=](int) { return value; });
    }
    static Floats splatHalf(uint16_t half) { return splat(halfToFloat(half)); }

    /// 16 signed bytes, from two words.
    static Floats fromBytes(uint64_t low, uint64_t high) {
        return Floats::of([=](int i) { return static_cast<int8_t>((i < 8 ? low : high) >> (i % 8 * 8)); });
    }
    static Floats loadBytes(const int8_t* bytes) {
        return Floats::of([=](int i) { return bytes[i]; });
    }
    /// Eight halves, half(0) to half(7), in the low lanes; zeros above.
    template <class Half>
    static Floats fromHalves(Half half) {
        return Floats::of([&](int i) { return i < 8 ? halfToFloat(half(i)) : 0.0F; });
    }
    static Floats loadHalves(const void* halves) { return convert<halfToFloat>(halves); }
    static Floats loadBfloats(const void* bfloats) { return convert<bfloatToFloat>(bfloats); }

private:
    template <float (*toFloat)(uint16_t)>
    static Floats convert(const void* values) {
        const auto* bytes = static_cast<const uint8_t*>(values);
        return Floats::of([=](int i) { return toFloat(read<uint16_t>(bytes + 2 * i)); });
    }
};

}  // namespace qs::quant
