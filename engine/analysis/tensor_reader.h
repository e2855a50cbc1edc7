#pragma once

#include <array>

#include "cpu/kernel_set.h"
#include "gguf/file.h"

namespace qs::analysis {

/// For the types that a float cannot hold. It also has the range for the fourth powers of doubles.
using Wide = long double;

/// The fastest kernels, chosen once.
const cpu::KernelSet& kernels();

/// Reads runs of a tensor's numbers for one thread. Each run stays valid until the next. A file that changes
/// meanwhile gives wrong numbers, so call throwIfChanged() before trusting them.
class TensorReader {
public:
    /// The longest run: a multiple of every block size, and small enough for the first-level cache.
    static constexpr uint64_t runWeights = 4096;

    TensorReader(const gguf::File& file, const gguf::Tensor& tensor);

    /// From any position.
    std::span<float> values(uint64_t first, uint64_t count);
    /// From the start of a block, and only for types with a coding.
    std::span<float> codes(uint64_t first, uint64_t count);
    std::span<float> scales(uint64_t first, uint64_t count);
    /// Empty for types that add none.
    std::span<float> offsets(uint64_t first, uint64_t count);

    /// Whether values() would round this type's numbers.
    bool needsWide() const { return widen_ != nullptr; }
    std::span<Wide> wideValues(uint64_t first, uint64_t count);

    void throwIfChanged() const;

private:
    using Widen = void (*)(const uint8_t* bytes, std::span<Wide> values);
    const uint8_t* blocks(uint64_t first, uint64_t count);
    std::span<float> unpack(quant::Unpack from, uint64_t first, uint64_t count, uint32_t weightsPerNumber);

    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    const uint8_t* data_;
    const quant::TypeInfo& type_;
    quant::Unpack decode_;
    Widen widen_ = nullptr;
    std::vector<uint8_t> swapped_;
    std::vector<Wide> wide_;
    alignas(64) std::array<float, runWeights + 256> numbers_;  ///< A run may straddle one more block.
};

}  // namespace qs::analysis
