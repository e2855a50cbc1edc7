#include "quant/formats/linear.h"

#include <algorithm>
#include <cmath>

#include "base/half.h"

namespace qs::quant {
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

}  // namespace

void Q4_0::encode(const float* weights, uint8_t* blocks, size_t count) {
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

void Q8_0::encode(const float* weights, uint8_t* blocks, size_t count) {
    for (const float* end = weights + count; weights < end; weights += blockSize, blocks += bytes) {
        const float inverse = storeScale(std::abs(extremeOf(weights)) / 127, blocks);
        for (int index = 0; index < blockSize; ++index) {
            blocks[2 + index] =
                inverse == 0 ? 0 : static_cast<uint8_t>(std::lround(weights[index] * inverse));
        }
    }
}

}  // namespace qs::quant
