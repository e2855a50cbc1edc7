#pragma once

// Lays out what a search chose, as quant/formats reads it. `bytes` has a vector for each byte of a block.

#include "encode/kernels/batch.h"
#include "quant/formats/k_quants.h"
#include "quant/formats/lattice.h"
#include "quant/formats/linear.h"
#include "quant/formats/nonlinear.h"

namespace qs::encode {
namespace {

QS_INLINE void putNumber(Ints* bytes, int size, Ints number) {
    for (int byte = 0; byte < size; ++byte) bytes[byte] = number >> (8 * byte) & 0xFF;
}

QS_INLINE void putHalf(Ints* bytes, Floats value) {
    putNumber(bytes, 2, halfBits(value));
}

/// Packs `bits` bits of each number, from bit `from` up. Each `run` bytes hold as many runs of numbers as
/// fit, the first in their lowest bits.
template <int bits, int run = 1>
QS_INLINE void putFields(Ints* bytes, const Ints* numbers, unsigned count, int from = 0) {
    constexpr int perByte = 8 / bits;
    for (unsigned byte = 0; byte < count / perByte; ++byte) {
        const Ints* first = numbers + byte / run * run * perByte + byte % run;
        Ints fields = {};
        unroll<perByte>(
            [&](int n) QS_LAMBDA { fields |= (first[n * run] >> from & ((1 << bits) - 1)) << (n * bits); });
        bytes[byte] = fields;
    }
}

template <int bits, bool withOffset>
void pack(quant::NibbleBlocks<bits, withOffset> format, const Coded<32>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    if constexpr (withOffset) putHalf(bytes + 2, coded.offset);
    if constexpr (bits == 5) putFields<1>(bytes + format.fifthBitsAt, coded.codes, 32, 4);
    putFields<4, 16>(bytes + format.nibblesAt, coded.codes, 32);
}

inline void pack(quant::IQ4_NL, const Coded<32>& coded, Ints* bytes) {
    pack(quant::Q4_0(), coded, bytes);
}

inline void pack(quant::IQ4_XS, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    putFields<2>(bytes + 2, coded.steps, 8, 4);
    putFields<4>(bytes + 4, coded.steps, 8);
    putFields<4, 16>(bytes + 8, coded.codes, 256);
}

inline void pack(quant::Q2_K, const Coded<256>& coded, Ints* bytes) {
    for (int g = 0; g < 16; ++g) bytes[g] = coded.steps[g] | coded.offsetSteps[g] << 4;
    putFields<2, 32>(bytes + 16, coded.codes, 256);
    putHalf(bytes + 80, coded.scale);
    putHalf(bytes + 82, -coded.offset);
}

inline void pack(quant::Q3_K, const Coded<256>& coded, Ints* bytes) {
    putFields<1, 32>(bytes, coded.codes, 256, 2);
    putFields<2, 32>(bytes + 32, coded.codes, 256);
    putFields<4, 8>(bytes + 96, coded.steps, 16);
    putFields<2, 4>(bytes + 104, coded.steps, 16, 4);
    putHalf(bytes + 108, coded.scale);
}

template <int bits>
void pack(quant::SixBitScaled<bits> format, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    putHalf(bytes + 2, -coded.offset);
    for (int g = 0; g < 4; ++g) {
        bytes[4 + g] = coded.steps[g] | coded.steps[g + 4] >> 4 << 6;
        bytes[8 + g] = coded.offsetSteps[g] | coded.offsetSteps[g + 4] >> 4 << 6;
        bytes[12 + g] = (coded.steps[g + 4] & 15) | (coded.offsetSteps[g + 4] & 15) << 4;
    }
    if constexpr (bits == 5) putFields<1, 32>(bytes + 16, coded.codes, 256, 4);
    putFields<4, 32>(bytes + format.nibblesAt, coded.codes, 256);
}

inline void pack(quant::Q6_K, const Coded<256>& coded, Ints* bytes) {
    putFields<4, 64>(bytes, coded.codes, 256);
    putFields<2, 32>(bytes + 128, coded.codes, 256, 4);
    for (int g = 0; g < 16; ++g) bytes[192 + g] = coded.steps[g] ^ 0x80;
    putHalf(bytes + 208, coded.scale);
}

/// A group's word of 4 x 7 signs and its step.
inline void putSignsAndStep(Ints* bytes, const Coded<256>& coded, int g) {
    Ints word = coded.steps[g] << 28;
    for (int octet = 0; octet < 4; ++octet) word |= (coded.signs[4 * g + octet] & 127) << (7 * octet);
    putNumber(bytes, 4, word);
}

inline void pack(quant::IQ2_XXS, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    for (int g = 0; g < 8; ++g) {
        putFields<8>(bytes + 2 + 8 * g, coded.codes + 4 * g, 4);
        putSignsAndStep(bytes + 6 + 8 * g, coded, g);
    }
}

inline void pack(quant::IQ2_XS, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    for (int octet = 0; octet < 32; ++octet)
        putNumber(bytes + 2 + 2 * octet, 2, coded.codes[octet] | coded.signs[octet] << 9);
    putFields<4>(bytes + 66, coded.steps, 16);
}

inline void pack(quant::IQ2_S, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    putFields<8>(bytes + 2, coded.codes, 32);
    putFields<8>(bytes + 34, coded.signs, 32);
    putFields<2>(bytes + 66, coded.codes, 32, 8);
    putFields<4>(bytes + 74, coded.steps, 16);
}

inline void pack(quant::IQ3_XXS, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    putFields<8>(bytes + 2, coded.codes, 64);
    for (int g = 0; g < 8; ++g) putSignsAndStep(bytes + 66 + 4 * g, coded, g);
}

inline void pack(quant::IQ3_S, const Coded<256>& coded, Ints* bytes) {
    putHalf(bytes, coded.scale);
    putFields<8>(bytes + 2, coded.codes, 64);
    putFields<1>(bytes + 66, coded.codes, 64, 8);
    putFields<8>(bytes + 74, coded.signs, 32);
    putFields<4>(bytes + 106, coded.steps, 8);
}

}  // namespace
}  // namespace qs::encode
