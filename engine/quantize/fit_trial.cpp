#include "quantize/fit_trial.h"

#include <algorithm>
#include <ranges>

#include "base/arithmetic.h"
#include "base/in_order.h"

namespace qs::quantize {
namespace {

constexpr uint64_t sampleRuns = 16;
constexpr uint64_t shortestRun = 4096;
constexpr size_t columnsPerOutlier = 128;

/// Converts pieces on many threads, and hands them to `use` one at a time and in order.
void forPieces(const Transcoder& transcoder, uint64_t count, int threads,
               const std::function<void(uint64_t index, Piece& piece)>& place,
               const std::function<void(const Piece& piece)>& use) {
    std::vector<Piece> slots(2 * threads);
    uint64_t next = 0;
    const auto start = [&](size_t slot) {
        if (next == count) return false;
        place(next++, slots[slot]);
        return true;
    };
    runInOrder({start, [&](size_t slot) { transcoder.convert(slots[slot]); },
                [&](size_t slot) { use(slots[slot]); }},
               slots.size(), threads);
}

/// What an error costs in each column. A few columns of some tensors dwarf the rest, through one token whose
/// state is then normalised; left as they are, they would make the sample one of a handful of weights.
std::vector<float> costsOf(const InputSums& importance) {
    std::vector<float> costs = importance.means();
    std::vector<float> sorted = costs;
    const auto highest = sorted.begin() + static_cast<ptrdiff_t>(sorted.size() / columnsPerOutlier);
    std::ranges::nth_element(sorted, highest, std::greater());
    for (float& cost : costs) cost = *highest > 0 ? std::min(cost, *highest) : cost;
    return costs;
}

}  // namespace

TypeErrors TensorTrial::sampleErrors(const std::vector<quant::Type>& types) const {
    const auto encodingAs = [&](quant::Type type) { return Encoding{type, importance_}; };
    const auto encodings = types | std::views::transform(encodingAs) | std::ranges::to<std::vector>();
    const uint64_t columns = tensor_.shape[0];
    const uint64_t rows = tensor_.elements() / columns;
    const uint64_t runRows = std::min(rows, divideUp(shortestRun, columns));
    const uint64_t runs = std::min(sampleRuns, rows / runRows);
    const std::vector<float> costs = importance_ ? costsOf(*importance_) : std::vector<float>();

    double squares = 0;
    TypeErrors errors;
    std::vector<float> weights(runRows * columns);
    std::vector<float> decoded(weights.size());
    const auto weightedSquares = [&](const Piece& piece) {
        double sum = 0;
        for (uint64_t row = 0; row < runRows; ++row) {
            const uint64_t matrix = (piece.first / columns + row) / tensor_.shape[1];
            for (uint64_t column = 0, at = row * columns; column < columns; ++column, ++at) {
                const double gap = weights[at] - decoded[at];
                sum += gap * gap * (importance_ ? costs[matrix * columns + column] : 1);
            }
        }
        return sum;
    };
    const auto place = [&](uint64_t run, Piece& piece) {
        // Off the even steps, which would meet the same row of every head.
        const uint64_t step = rows / runs;
        piece.first = (run * step + run * 37 % (step - runRows + 1)) * columns;
        piece.count = weights.size();
    };
    forPieces(Transcoder(file_, tensor_, encodings), runs, threads_, place, [&](const Piece& piece) {
        file_.decode(tensor_, piece.first, weights);
        std::ranges::fill(decoded, 0);
        squares += weightedSquares(piece);
        for (const auto& [type, result] : std::views::zip(types, piece.results)) {
            quant::info(type).decode(result.bytes.data(), decoded.data(), piece.count);
            errors[type] += weightedSquares(piece);
        }
    });
    for (auto& [type, error] : errors) error = squares > 0 ? error / squares : 0;
    return errors;
}

std::vector<uint8_t> TensorTrial::encode(quant::Type type, const Progress& progress) const {
    const Transcoder transcoder(file_, tensor_, {{type, importance_}});
    const uint64_t weights = tensor_.elements();
    const uint64_t step = transcoder.pieceWeights();
    std::vector<uint8_t> blocks;
    blocks.reserve(quant::info(type).bytesFor(weights));
    const auto place = [&](uint64_t index, Piece& piece) {
        piece.first = index * step;
        piece.count = std::min(step, weights - piece.first);
    };
    forPieces(transcoder, divideUp(weights, step), threads_, place, [&](const Piece& piece) {
        progress.throwIfCancelled();
        blocks.append_range(piece.results[0].bytes);
    });
    return blocks;
}

}  // namespace qs::quantize
