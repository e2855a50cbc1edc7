#include "convert/encode_tensor.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "encode/encode.h"

namespace qs::convert {
namespace {

constexpr uint64_t weightsPerTask = 1 << 15;
constexpr uint64_t weightsPerBatch = 1 << 22;

uint64_t sourceRow(uint64_t row, uint64_t interleavedRows) {
    if (interleavedRows == 0) return row;
    const uint64_t within = row % interleavedRows;
    return row - within + within / 2 + within % 2 * (interleavedRows / 2);
}

/// The quantized types are bound by this too, as their scales are halves.
bool fitsHalf(std::span<const float> weights) {
    constexpr float largestHalf = 65504;
    return std::all_of(weights.begin(), weights.end(),
                       [](float weight) { return std::abs(weight) <= largestHalf; });
}

}  // namespace

void encodeTensor(const TensorRule& rule, const SourceTensor& source, quant::Type type,
                  const gguf::Writer::Sink& sink) {
    const quant::TypeInfo& target = quant::info(type);
    const bool hasFullRange = type == quant::Type::F32 || type == quant::Type::BF16;
    // A vector is a column here, so that a bias is reordered like the rows of its matrix.
    const uint64_t rows = source.shape[0];
    const uint64_t columns = source.shape.size() == 1 ? 1 : source.shape[1];
    const uint64_t rowsPerTask = std::max<uint64_t>(1, weightsPerTask / columns);
    const uint64_t rowsPerBatch = std::max<uint64_t>(1, weightsPerBatch / columns);

    std::vector<uint8_t> batch;
    for (uint64_t first = 0; first < rows; first += rowsPerBatch) {
        const uint64_t batchRows = std::min(rowsPerBatch, rows - first);
        batch.resize(target.bytesFor(batchRows * columns));
        parallelFor(divideUp(batchRows, rowsPerTask), [&](size_t task) {
            const uint64_t begin = task * rowsPerTask;
            const uint64_t taskRows = std::min(rowsPerTask, batchRows - begin);
            std::vector<float> weights(taskRows * columns);
            for (uint64_t row = 0; row < taskRows; ++row) {
                const uint64_t from = sourceRow(first + begin + row, rule.interleavedRows);
                source.type->decode(&source.data[source.type->bytesFor(from * columns)],
                                    &weights[row * columns], columns);
            }
            if (!hasFullRange && !fitsHalf(weights)) {
                throw Error(
                    "The tensor {} holds NaN or values too large for {}. Convert to BF16 or F32 instead.",
                    rule.source, target.name);
            }
            encode::encodeRows(type, weights, weights.size(), {}, &batch[target.bytesFor(begin * columns)]);
        });
        source.file->throwIfChanged();
        sink(batch);
    }
}

}  // namespace qs::convert
