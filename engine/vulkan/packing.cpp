#include "vulkan/packing.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "quant/formats/codebooks.h"
#include "vulkan/matmul.h"

namespace qs::vulkan {
namespace {

using quant::Type;

/// The same bytes of every block, one block's after another's. So threads that take neighbouring runs load
/// neighbouring, aligned words.
struct Plane {
    int offset;
    int bytes;
    /// Where each 32 bytes hold fields of this many bits for several runs, they are regrouped run by run.
    int fieldBits = 8;
};

using Lanes = uint32_t __attribute__((vector_size(16)));

/// Swaps the upper fields of `low` with the lower fields of `high`.
void swapFields(Lanes& low, Lanes& high, int bits, uint32_t lowerFields) {
    const Lanes differences = ((low >> bits) ^ high) & lowerFields;
    low ^= differences << bits;
    high ^= differences;
}

/// The first steps of transposing eight words as a matrix of bits, separately for each of their bytes.
template <int fieldBits>
void regroup(const uint8_t* from, uint8_t* to) {
    auto first = quant::read<Lanes>(from);
    auto second = quant::read<Lanes>(from + sizeof first);
    swapFields(first, second, 4, 0x0F0F0F0F);
    if constexpr (fieldBits <= 2) {
        Lanes low = __builtin_shufflevector(first, second, 0, 1, 4, 5);
        Lanes high = __builtin_shufflevector(first, second, 2, 3, 6, 7);
        swapFields(low, high, 2, 0x33333333);
        first = __builtin_shufflevector(low, high, 0, 1, 4, 5);
        second = __builtin_shufflevector(low, high, 2, 3, 6, 7);
    }
    if constexpr (fieldBits == 1) {
        Lanes low = __builtin_shufflevector(first, second, 0, 2, 4, 6);
        Lanes high = __builtin_shufflevector(first, second, 1, 3, 5, 7);
        swapFields(low, high, 1, 0x55555555);
        first = __builtin_shufflevector(low, high, 0, 4, 1, 5);
        second = __builtin_shufflevector(low, high, 2, 6, 3, 7);
    }
    std::memcpy(to, &first, sizeof first);
    std::memcpy(to + sizeof first, &second, sizeof second);
}

template <Plane plane>
uint8_t* packPlane(const uint8_t* row, size_t blocks, size_t blockBytes, uint8_t* to) {
    for (size_t block = 0; block < blocks; ++block, to += plane.bytes) {
        const uint8_t* from = row + block * blockBytes + plane.offset;
        if constexpr (plane.fieldBits == 8) {
            std::memcpy(to, from, plane.bytes);
        } else {
            for (int at = 0; at < plane.bytes; at += 32) regroup<plane.fieldBits>(from + at, to + at);
        }
    }
    return to;
}

/// Writes in order, as the target may be memory that only combines writes.
template <Plane... planes>
void packRow(const uint8_t* row, size_t blocks, uint8_t* to) {
    constexpr size_t blockBytes = (planes.bytes + ...);
    ((to = packPlane<planes>(row, blocks, blockBytes, to)), ...);
}

template <int... index>
constexpr auto evenPlanes(std::integer_sequence<int, index...> /*unused*/) {
    return packRow<Plane{16 * index, 16}...>;
}

template <int weightBytes>
constexpr auto floatPlanes = evenPlanes(std::make_integer_sequence<int, weightBytes * runSize / 16>());

using Words = std::vector<uint32_t>;

template <class Entry, int size>
Words wordsOf(const quant::Codebook<Entry, size>& book) {
    Words words(size * sizeof(Entry) / sizeof(uint32_t));
    std::memcpy(words.data(), book.entries, sizeof book.entries);
    return words;
}

/// A word with a signed byte for each level, and then the scales.
Words levelWords(const quant::Codebook<uint8_t, 16>& levels, int zero, const Words& scales = {}) {
    Words words;
    for (const uint8_t level : levels.entries) words.push_back(static_cast<uint8_t>(level - zero));
    words.insert(words.end(), scales.begin(), scales.end());
    return words;
}

/// At a nibble for each weight, to leave room in shared memory.
Words iq1Words() {
    Words words;
    for (const uint64_t point : quant::iq1Points.entries)
        words.push_back(static_cast<uint32_t>(point >> 3 | point >> 35 << 4));
    return words;
}

struct Format {
    void (*packRow)(const uint8_t* row, size_t blocks, uint8_t* to);
    CodebookPlace codebook = {};
};

struct Formats {
    std::vector<uint8_t> codebooks;
    std::map<Type, Format> byType;

    CodebookPlace add(const Words& words) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
        const CodebookPlace place = {codebooks.size(), static_cast<uint32_t>(std::span(words).size_bytes())};
        codebooks.insert(codebooks.end(), bytes, bytes + place.bytes);
        return place;
    }

    /// Planes with wider loads come first, which aligns them all. shaders/formats/ reads them in this order.
    Formats() {
        using namespace quant;
        using enum Type;
        using P = Plane;
        const CodebookPlace iq1 = add(iq1Words());
        const CodebookPlace iq4 = add(levelWords(iq4Levels, iq4Zero));
        byType = {
            {F32, {floatPlanes<4>}},
            {F16, {floatPlanes<2>}},
            {BF16, {floatPlanes<2>}},
            {F8_E4M3, {floatPlanes<1>, add(wordsOf(e4m3Values))}},
            {Q4_0, {packRow<P{2, 16}, P{0, 2}>}},
            {Q4_1, {packRow<P{4, 16}, P{0, 4}>}},
            {Q5_0, {packRow<P{6, 16}, P{2, 4}, P{0, 2}>}},
            {Q5_1, {packRow<P{8, 16}, P{4, 4}, P{0, 4}>}},
            {Q8_0, {packRow<P{2, 16}, P{18, 16}, P{0, 2}>}},
            {Q2_K, {packRow<P{16, 64, 2}, P{0, 16}, P{80, 4}>}},
            {Q3_K, {packRow<P{32, 64, 2}, P{0, 32, 1}, P{96, 12}, P{108, 2}>}},
            {Q4_K, {packRow<P{16, 128, 4}, P{0, 16}>}},
            {Q5_K, {packRow<P{48, 128, 4}, P{0, 16}, P{16, 32, 1}>}},
            {Q6_K, {packRow<P{0, 128, 4}, P{128, 64, 2}, P{192, 16}, P{208, 2}>}},
            {IQ1_S, {packRow<P{2, 32}, P{34, 16}, P{0, 2}>, iq1}},
            {IQ1_M, {packRow<P{0, 32}, P{32, 16}, P{48, 8}>, iq1}},
            {IQ2_XXS, {packRow<P{2, 64}, P{0, 2}>, add(wordsOf(iq2xxsPoints))}},
            {IQ2_XS, {packRow<P{2, 64}, P{66, 8}, P{0, 2}>, add(wordsOf(iq2xsPoints))}},
            {IQ2_S, {packRow<P{2, 32}, P{34, 32}, P{66, 8}, P{74, 8}, P{0, 2}>, add(wordsOf(iq2sPoints))}},
            {IQ3_XXS, {packRow<P{2, 64}, P{66, 32}, P{0, 2}>, add(wordsOf(iq3xxsPoints))}},
            {IQ3_S, {packRow<P{2, 64}, P{74, 32}, P{66, 8}, P{106, 4}, P{0, 2}>, add(wordsOf(iq3sPoints))}},
            {IQ4_NL, {packRow<P{2, 16}, P{0, 2}>, iq4}},
            {IQ4_XS, {packRow<P{8, 128}, P{0, 8}>, iq4}},
            {MXFP4, {packRow<P{1, 16}, P{0, 1}>, add(levelWords(fp4Levels, fp4Zero, wordsOf(mxfp4Scales)))}},
            {NVFP4, {packRow<P{4, 32}, P{0, 4}>, add(levelWords(fp4Levels, fp4Zero, wordsOf(nvfp4Scales)))}},
            {Q1_0, {packRow<P{2, 16}, P{0, 2}>}},
            {Q2_0, {packRow<P{2, 16}, P{0, 2}>}},
            {TQ1_0, {packRow<P{0, 48}, P{48, 4}, P{52, 2}>}},
            {TQ2_0, {packRow<P{0, 64, 2}, P{64, 2}>}},
        };
    }
};

const Formats& formats() {
    static const Formats all;
    return all;
}

size_t paddedRowBytes(const graph::Weight& weight) {
    return weight.type->bytesFor(roundUp<size_t>(weight.columns, runSize));
}

}  // namespace

bool hasFormat(const quant::TypeInfo& type) {
    return formats().byType.contains(type.type);
}

uint32_t packedBlocks(const graph::Weight& weight) {
    return divideUp<uint32_t>(weight.columns, std::max(weight.type->blockSize, runSize));
}

size_t packedRowBytes(const graph::Weight& weight) {
    return roundUp(paddedRowBytes(weight), 16);
}

void packRows(const graph::Weight& weight, int firstRow, int rows, uint8_t* packed) {
    const Format& format = formats().byType.at(weight.type->type);
    const size_t fileBytes = weight.rowBytes();
    const size_t packedBytes = packedRowBytes(weight);
    const size_t blocks = packedBlocks(weight);
    std::vector<uint8_t> padded(paddedRowBytes(weight) > fileBytes ? packedBytes : 0);
    for (int row = firstRow; row < firstRow + rows; ++row, packed += packedBytes) {
        const uint8_t* from = weight.data + row * fileBytes;
        if (!padded.empty()) std::memcpy(padded.data(), from, fileBytes);
        format.packRow(padded.empty() ? from : padded.data(), blocks, packed);
    }
}

const std::vector<uint8_t>& codebookBytes() {
    return formats().codebooks;
}

CodebookPlace codebookOf(const quant::TypeInfo& type) {
    return formats().byType.at(type.type).codebook;
}

}  // namespace qs::vulkan
