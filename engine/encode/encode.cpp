#include "encode/encode.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/half.h"
#include "quant/formats/linear.h"

namespace qs::encode {
namespace {

constexpr int blockSize = 32;

/// The weight of largest magnitude, with its sign. A NaN wins, so that it shows in the scale.
float extremeOf(const float* weights) {
    float extreme = 0;
    for (int index = 0; index < blockSize; ++index) {
        if (std::isnan(weights[index])) return weights[index];
        if (std::abs(weights[index]) > std::abs(extreme)) extreme = weights[index];
    }
    return extreme;
}

/// Stores the scale and returns its inverse, or 0 where no finite code could come of it.
float storeScale(float scale, uint8_t* block) {
    const uint16_t half = floatToHalf(scale);
    std::memcpy(block, &half, sizeof half);
    return std::isnormal(scale) ? 1 / scale : 0;
}

void encodeQ4_0(const float* weights, uint8_t* blocks, size_t count) {
    constexpr int bytes = quant::Q4_0::bytes, zero = 8, maxCode = 15, nibblesAt = 2;
    for (const float* end = weights + count; weights < end; weights += blockSize, blocks += bytes) {
        // The extreme takes code 0, which lies one step further from zero than code 15.
        const float inverse = storeScale(extremeOf(weights) / -zero, blocks);
        const auto code = [&](int index) {
            return inverse == 0 ? zero : std::min(maxCode, static_cast<int>(weights[index] * inverse + 8.5F));
        };
        for (int index = 0; index < 16; ++index)
            blocks[nibblesAt + index] = code(index) | code(index + 16) << 4;
    }
}

void encodeQ8_0(const float* weights, uint8_t* blocks, size_t count) {
    constexpr int bytes = quant::Q8_0::bytes;
    for (const float* end = weights + count; weights < end; weights += blockSize, blocks += bytes) {
        const float inverse = storeScale(std::abs(extremeOf(weights)) / 127, blocks);
        for (int index = 0; index < blockSize; ++index) {
            blocks[2 + index] =
                inverse == 0 ? 0 : static_cast<uint8_t>(std::lround(weights[index] * inverse));
        }
    }
}

template <uint16_t (*narrow)(float)>
void encodeNarrow(const float* weights, uint8_t* blocks, size_t count) {
    for (size_t index = 0; index < count; ++index) {
        const uint16_t bits = narrow(weights[index]);
        std::memcpy(blocks + 2 * index, &bits, sizeof bits);
    }
}

void copyFloats(const float* weights, uint8_t* blocks, size_t count) {
    std::memcpy(blocks, weights, count * sizeof(float));
}

using Encoder = void (*)(const float* weights, uint8_t* blocks, size_t count);

Encoder findEncoder(quant::Type type) {
    using enum quant::Type;
    if (type == F32) return copyFloats;
    if (type == F16) return encodeNarrow<floatToHalf>;
    if (type == BF16) return encodeNarrow<floatToBfloat>;
    if (type == Q8_0) return encodeQ8_0;
    return type == Q4_0 ? encodeQ4_0 : nullptr;
}

}  // namespace

bool canEncode(quant::Type type) {
    return findEncoder(type) != nullptr;
}

void encodeRows(quant::Type type, std::span<const float> weights, size_t /*columns*/,
                std::span<const float> /*importance*/, uint8_t* blocks) {
    const Encoder encoder = findEncoder(type);
    if (!encoder) throw Error("Quantscope cannot write {}.", quant::info(type).name);
    encoder(weights.data(), blocks, weights.size());
}

}  // namespace qs::encode
