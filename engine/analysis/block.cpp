#include "analysis/block.h"

#include "analysis/tensor_reader.h"

namespace qs::analysis {
namespace {

constexpr uint64_t plainRun = 32;

template <class To, class From>
void assign(std::vector<To>& to, std::span<From> from) {
    to.assign(from.begin(), from.end());
}

}  // namespace

Block blockAt(const gguf::File& file, const gguf::Tensor& tensor, const Position& weight) {
    TensorReader reader(file, tensor);
    const Region whole = wholeRegion(tensor);
    if (weight.row >= whole.rows || weight.column >= whole.columns) {
        throw Error("The tensor {} has {} rows and {} columns, counted from 0.", tensor.name, whole.rows,
                    whole.columns);
    }
    const quant::TypeInfo& type = *tensor.type;
    const uint64_t size = type.coding ? type.blockSize : plainRun;
    Block block{{weight.row, weight.column / size * size}, weight.column / size};
    const uint64_t first = weight.row * whole.columns + block.start.column;
    const uint64_t count = std::min(size, whole.columns - block.start.column);

    assign(block.bytes, file.data(tensor).subspan(type.bytesFor(first), type.bytesFor(count)));
    if (reader.needsWide()) {
        assign(block.values, reader.wideValues(first, count));
    } else {
        assign(block.values, reader.values(first, count));
    }
    if (type.coding) {
        assign(block.codes, reader.codes(first, count));
        assign(block.scales, reader.scales(first, count));
        assign(block.offsets, reader.offsets(first, count));
    }
    reader.throwIfChanged();
    return block;
}

}  // namespace qs::analysis
