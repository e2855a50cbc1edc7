#include "analysis/tensor_reader.h"

#include "base/arithmetic.h"
#include "cpu/dispatch.h"
#include "gguf/shard.h"
#include "quant/simd.h"

namespace qs::analysis {
namespace {

template <class Stored>
void widen(const uint8_t* bytes, std::span<Wide> values) {
    for (size_t index = 0; index < values.size(); ++index) {
        values[index] = quant::read<Stored>(bytes + index * sizeof(Stored));
    }
}

}  // namespace

const cpu::KernelSet& kernels() {
    static const cpu::KernelSet& chosen = cpu::defaultKernelSet();
    return chosen;
}

TensorReader::TensorReader(const gguf::File& file, const gguf::Tensor& tensor)
    : file_(file), tensor_(tensor), data_(file.data(tensor).data()), type_(*tensor.type) {
    const cpu::FormatKernels* format = cpu::findFormat(kernels(), type_.type);
    decode_ = format ? format->decode : type_.decode;
    if (type_.type == quant::Type::I32) widen_ = widen<int32_t>;
    if (type_.type == quant::Type::I64) widen_ = widen<int64_t>;
    if (type_.type == quant::Type::F64) widen_ = widen<double>;
}

const uint8_t* TensorReader::blocks(uint64_t first, uint64_t count) {
    if (!file_.bigEndian()) return data_ + type_.bytesFor(first);
    swapped_ = file_.copyBlocks(tensor_, first, count);
    return swapped_.data();
}

std::span<float> TensorReader::unpack(quant::Unpack from, uint64_t first, uint64_t count,
                                      uint32_t weightsPerNumber) {
    if (!from) return {};
    from(blocks(first, count), numbers_.data(), count);
    return {numbers_.data(), count / weightsPerNumber};
}

std::span<float> TensorReader::values(uint64_t first, uint64_t count) {
    const uint64_t before = first % type_.blockSize;
    return unpack(decode_, first - before, roundUp(before + count, type_.blockSize), 1)
        .subspan(before, count);
}

std::span<float> TensorReader::codes(uint64_t first, uint64_t count) {
    return unpack(type_.coding->codes, first, count, 1);
}

std::span<float> TensorReader::scales(uint64_t first, uint64_t count) {
    return unpack(type_.coding->scales, first, count, type_.coding->group);
}

std::span<float> TensorReader::offsets(uint64_t first, uint64_t count) {
    return unpack(type_.coding->offsets, first, count, type_.coding->group);
}

std::span<Wide> TensorReader::wideValues(uint64_t first, uint64_t count) {
    wide_.resize(count);
    widen_(blocks(first, count), wide_);
    return wide_;
}

void TensorReader::throwIfChanged() const {
    file_.shard(tensor_.shard).mapping->throwIfChanged();
}

}  // namespace qs::analysis
