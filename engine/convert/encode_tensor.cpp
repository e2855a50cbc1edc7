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

/// The quantized types are bound by this too, as their scales are halves.
bool fitsHalf(std::span<const float> weights) {
    const auto misfits = [](float weight) { return !(std::abs(weight) <= 65504); };
    // Runs of a fixed length and no early exit, so that the compiler uses vectors.
    constexpr size_t run = 64;
    int found = 0;
    for (; weights.size() >= run; weights = weights.subspan(run)) {
        for (size_t index = 0; index < run; ++index) found |= static_cast<int>(misfits(weights[index]));
    }
    return found == 0 && std::ranges::none_of(weights, misfits);
}

/// Rows of a piece from `first` on, as the GGUF file has them.
std::vector<float> readRows(const TensorRule& rule, const Piece& piece, uint64_t first, uint64_t rows) {
    const quant::TypeInfo& type = *piece.source.type;
    const uint64_t columns = rule.columns();
    const uint64_t run = rule.columnOrder.changesOrder() ? rule.columnOrder.size : columns;
    std::vector<float> weights(rows * columns);
    for (uint64_t row = 0; row < rows; ++row) {
        const uint64_t start = (piece.firstRow + piece.rowOrder.sourceOf(first + row)) * columns;
        for (uint64_t column = 0; column < columns; column += run) {
            type.decode(&piece.source.data[type.bytesFor(start + rule.columnOrder.sourceOf(column))],
                        &weights[row * columns + column], run);
        }
    }
    if (rule.adjust) std::ranges::transform(weights, weights.begin(), rule.adjust);
    return weights;
}

void encodePiece(const TensorRule& rule, const Piece& piece, quant::Type type,
                 const gguf::Writer::Sink& sink) {
    const quant::TypeInfo& target = quant::info(type);
    const bool hasFullRange = type == quant::Type::F32 || type == quant::Type::BF16;
    const uint64_t columns = rule.columns();
    const uint64_t rowsPerTask = std::max<uint64_t>(1, weightsPerTask / columns);
    const uint64_t rowsPerBatch = std::max<uint64_t>(1, weightsPerBatch / columns);

    std::vector<uint8_t> batch;
    for (uint64_t first = 0; first < piece.rows; first += rowsPerBatch) {
        const uint64_t batchRows = std::min(rowsPerBatch, piece.rows - first);
        batch.resize(target.bytesFor(batchRows * columns));
        parallelFor(divideUp(batchRows, rowsPerTask), [&](size_t task) {
            const uint64_t begin = task * rowsPerTask;
            const auto weights =
                readRows(rule, piece, first + begin, std::min(rowsPerTask, batchRows - begin));
            if (!hasFullRange && !fitsHalf(weights)) {
                throw Error(
                    "The tensor {} holds NaN or values too large for {}. Convert to BF16 or F32 instead.",
                    piece.source.name, target.name);
            }
            encode::encodeRows(type, weights, weights.size(), {}, &batch[target.bytesFor(begin * columns)]);
        });
        piece.source.file->throwIfChanged();
        // Otherwise the whole checkpoint would come to count as resident.
        piece.source.file->release(piece.source.data);
        sink(batch);
    }
}

}  // namespace

void encodeTensor(const TensorRule& rule, quant::Type type, const gguf::Writer::Sink& sink) {
    for (const Piece& piece : rule.pieces) encodePiece(rule, piece, type, sink);
}

}  // namespace qs::convert
