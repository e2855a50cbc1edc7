#include "quant/formats/floats.h"

#include "base/half.h"

namespace qs::quant {
namespace {

template <uint16_t (*narrow)(float)>
void encodeNarrow(const float* weights, uint8_t* blocks, size_t count) {
    for (size_t index = 0; index < count; ++index) {
        const uint16_t bits = narrow(weights[index]);
        std::memcpy(blocks + 2 * index, &bits, sizeof bits);
    }
}

}  // namespace

void F32::encode(const float* weights, uint8_t* blocks, size_t count) {
    std::memcpy(blocks, weights, count * sizeof(float));
}

void F16::encode(const float* weights, uint8_t* blocks, size_t count) {
    encodeNarrow<floatToHalf>(weights, blocks, count);
}

void BF16::encode(const float* weights, uint8_t* blocks, size_t count) {
    encodeNarrow<floatToBfloat>(weights, blocks, count);
}

}  // namespace qs::quant
