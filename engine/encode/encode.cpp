#include "encode/encode.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/error.h"
#include "base/half.h"
#include "cpu/dispatch.h"
#include "encode/block_encoder.h"

namespace qs::encode {
namespace {

using quant::Type;

BlockEncoder blockEncoderFor([[maybe_unused]] const cpu::KernelSet& kernels) {
#if defined(__x86_64__)
    if (&kernels == &cpu::avx512Kernels) return avx512Encoder;
    if (&kernels != &cpu::scalarKernels) return avx2Encoder;
#endif
    return portableEncoder;
}

/// `narrow` fills an array of 16-bit numbers; `bytes` need not be aligned for one.
template <class Narrow>
void encodeNarrow(std::span<const float> weights, uint8_t* bytes, Narrow narrow) {
    uint16_t numbers[2048];
    for (size_t first = 0; first < weights.size(); first += std::size(numbers)) {
        const size_t count = std::min(std::size(numbers), weights.size() - first);
        narrow(&weights[first], numbers, static_cast<int>(count));
        std::memcpy(bytes + first * sizeof(uint16_t), numbers, count * sizeof(uint16_t));
    }
}

void toBfloats(const float* weights, uint16_t* numbers, int count) {
    std::transform(weights, weights + count, numbers, floatToBfloat);
}

}  // namespace

Job jobOf(Type type, std::span<const float> weights, size_t columns, std::span<const float> importance,
          uint8_t* blocks) {
    return {*findSearch(type, !importance.empty()),           weights.data(), weights.size(), columns,
            importance.empty() ? nullptr : importance.data(), blocks};
}

bool canEncode(Type type) {
    return type == Type::F32 || type == Type::F16 || type == Type::BF16 || findSearch(type, false);
}

void encodeRows(Type type, std::span<const float> weights, size_t columns, std::span<const float> importance,
                uint8_t* blocks) {
    static const cpu::KernelSet& kernels = cpu::defaultKernelSet();
    encodeRows(kernels, type, weights, columns, importance, blocks);
}

void encodeRows(const cpu::KernelSet& kernels, Type type, std::span<const float> weights, size_t columns,
                std::span<const float> importance, uint8_t* blocks) {
    const quant::TypeInfo& info = quant::info(type);
    if (!canEncode(type)) throw Error("Quantscope cannot write {}. Choose another type.", info.name);
    if (weights.empty()) return;
    if (columns == 0 || columns % info.blockSize != 0 || weights.size() % columns != 0 ||
        (!importance.empty() && importance.size() != columns)) {
        throw std::invalid_argument("encodeRows needs whole rows of whole blocks, and importance to match");
    }
    if (type == Type::F32) {
        std::memcpy(blocks, weights.data(), weights.size_bytes());
    } else if (type == Type::F16) {
        encodeNarrow(weights, blocks, kernels.toHalves);
    } else if (type == Type::BF16) {
        encodeNarrow(weights, blocks, toBfloats);
    } else {
        blockEncoderFor(kernels)(jobOf(type, weights, columns, importance, blocks));
    }
}

}  // namespace qs::encode
