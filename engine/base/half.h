#pragma once

#include <bit>
#include <cstdint>

namespace qs {

inline float halfToFloat(uint16_t half) {
    const uint32_t sign = static_cast<uint32_t>(half & 0x8000) << 16;
    const uint32_t shifted = static_cast<uint32_t>(half & 0x7FFF) << 13;
    if ((half & 0x7C00) == 0x7C00) return std::bit_cast<float>(sign | 0x7F800000 | shifted);
    // One multiplication re-biases the exponent, of subnormals too.
    return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(std::bit_cast<float>(shifted) * 0x1p112F));
}

/// Rounds to nearest, ties to even.
inline uint16_t floatToHalf(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    if (magnitude > 0x7F800000) return sign | 0x7E00;
    if (magnitude >= 0x47800000) return sign | 0x7C00;
    // Adding 0.5 leaves a subnormal half's rounded mantissa in the float's low bits.
    if (magnitude < 0x38800000) {
        return sign | (std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7FF);
    }
    return sign | ((magnitude - (112U << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13);
}

inline float bfloatToFloat(uint16_t bfloat) {
    return std::bit_cast<float>(static_cast<uint32_t>(bfloat) << 16);
}

/// Rounds to nearest, ties to even.
inline uint16_t floatToBfloat(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    if ((bits & 0x7FFFFFFF) > 0x7F800000) return (bits >> 16) | 0x40;
    return (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

}  // namespace qs
