#include "compare/weights.h"

#include "analysis/survey.h"
#include "base/parallel.h"
#include "compare/likeness.h"

namespace qs::compare {
namespace {

using analysis::TensorReader;

constexpr uint64_t pieceWeights = 64 * TensorReader::runWeights;
/// Progress is reported after this many pieces.
constexpr size_t stepPieces = 256;

/// A part of two matching tensors that one thread reads.
struct Piece {
    const gguf::Tensor* a;
    const gguf::Tensor* b;
    uint64_t first;
};

void addPieces(std::vector<Piece>& pieces, const gguf::Tensor& a, const gguf::Tensor& b) {
    for (uint64_t first = 0; first < a.elements(); first += pieceWeights) pieces.push_back({&a, &b, first});
}

/// Calls addRun(state, a's numbers, b's numbers) in parallel, then merge(piece, state) in order.
template <class State, class AddRun, class Merge>
void readPairs(const gguf::File& a, const gguf::File& b, const std::vector<Piece>& pieces, const State& empty,
               AddRun addRun, Merge merge, const Progress& progress) {
    for (size_t step = 0; step < pieces.size(); step += stepPieces) {
        progress.update(message("Comparing weights"), step, pieces.size());
        std::vector<State> states(std::min(stepPieces, pieces.size() - step), empty);
        parallelFor(states.size(), [&](size_t index) {
            progress.throwIfCancelled();
            const Piece& piece = pieces[step + index];
            TensorReader readerA(a, *piece.a);
            TensorReader readerB(b, *piece.b);
            const uint64_t end = std::min(piece.first + pieceWeights, piece.a->elements());
            for (uint64_t first = piece.first; first < end; first += TensorReader::runWeights) {
                const uint64_t count = std::min(TensorReader::runWeights, end - first);
                addRun(states[index], readerA.values(first, count), readerB.values(first, count));
            }
        });
        for (size_t index = 0; index < states.size(); ++index) merge(pieces[step + index], states[index]);
    }
    a.throwIfChanged();
    b.throwIfChanged();
}

struct Sums : cpu::PairSums {
    uint64_t weights = 0;
    uint64_t nonFinite = 0;

    void add(const Sums& other) {
        squaresA += other.squaresA;
        squaresB += other.squaresB;
        products += other.products;
        squaredErrors += other.squaredErrors;
        largestError = std::max(largestError, other.largestError);
        weights += other.weights;
        nonFinite += other.nonFinite;
    }

    WeightError error() const {
        WeightError result = {weights, nonFinite};
        if (squaredErrors == 0) return result;
        result.rmse = std::sqrt(squaredErrors / static_cast<double>(weights));
        result.relative = std::sqrt(squaredErrors / squaresA);
        result.maxError = largestError;
        const double lengths = std::sqrt(squaresA) * std::sqrt(squaresB);
        result.cosine = lengths > 0 ? std::clamp(products / lengths, -1.0, 1.0) : 0;
        return result;
    }
};

void addRun(Sums& sums, std::span<float> a, std::span<float> b) {
    const auto sumFirst = [&](size_t count) {
        return analysis::kernels().sumPairs(a.data(), b.data(), static_cast<int>(count));
    };
    const cpu::PairSums all = sumFirst(a.size());
    if (std::isfinite(all.squaredErrors)) return sums.add({all, a.size()});
    size_t kept = 0;
    for (size_t at = 0; at < a.size(); ++at) {
        if (!std::isfinite(a[at]) || !std::isfinite(b[at])) continue;
        a[kept] = a[at];
        b[kept++] = b[at];
    }
    sums.add({sumFirst(kept), kept, a.size() - kept});
}

/// Empty where a tensor has no finite number.
std::optional<analysis::Range> rangeOf(const gguf::File& file, const gguf::Tensor& tensor,
                                       const Progress& progress) {
    const analysis::Statistics statistics = analysis::tensorStatistics(file, tensor, 1, progress);
    if (statistics.finite == 0) return std::nullopt;
    return analysis::Range{statistics.min, statistics.max};
}

analysis::Histogram histogramOfDifference(const gguf::File& a, const gguf::File& b,
                                          const std::vector<Piece>& pieces, size_t size,
                                          const Progress& progress) {
    Sums sums = {};
    readPairs(
        a, b, pieces, Sums{}, addRun, [&](const Piece&, const Sums& piece) { sums.add(piece); }, progress);
    // Differences are rounded to floats as they are counted, and the largest must stay inside.
    const double reach =
        static_cast<float>(std::min<double>(sums.largestError, std::numeric_limits<float>::max()));
    const analysis::EqualBins<double> bins(-reach, reach, static_cast<int>(size));
    std::vector<uint64_t> slots(bins.slots());
    using Counters = std::vector<uint32_t>;
    readPairs(
        a, b, pieces, Counters(bins.counters()),
        [&](Counters& counters, std::span<float> first, std::span<float> second) {
            for (size_t at = 0; at < first.size(); ++at) second[at] -= first[at];
            analysis::kernels().countBins(second.data(), static_cast<int>(second.size()), bins.forKernel,
                                          counters.data());
        },
        [&](const Piece&, const Counters& counters) { bins.merge(counters, slots); }, progress);
    std::vector<uint64_t> counts = bins.finish(std::move(slots));
    const uint64_t outside = counts.back();
    counts.pop_back();
    return {{-reach, reach}, std::move(counts), outside};
}

}  // namespace

WeightDiff diffWeights(const gguf::File& reference, const gguf::File& variant, const Progress& progress) {
    WeightDiff diff;
    std::vector<Piece> pieces;
    for (const gguf::Tensor& tensor : reference.tensors()) {
        const gguf::Tensor* other = variant.find(tensor.name);
        diff.tensors.push_back({tensor.name,
                                tensor.typeName,
                                other ? other->typeName : "",
                                {},
                                whyIncomparable(&tensor, other)});
        if (other && diff.tensors.back().whyNot.empty()) addPieces(pieces, tensor, *other);
    }
    std::vector<Sums> sums(diff.tensors.size());
    readPairs(
        reference, variant, pieces, Sums{}, addRun,
        [&](const Piece& piece, const Sums& part) { sums[piece.a - reference.tensors().data()].add(part); },
        progress);

    Sums total = {};
    for (size_t index = 0; index < sums.size(); ++index) {
        TensorDiff& tensor = diff.tensors[index];
        if (!tensor.whyNot.empty()) continue;
        if (sums[index].weights == 0 && sums[index].nonFinite > 0) {
            tensor.whyNot = message("In one file or the other, every weight is NaN or Inf.");
            continue;
        }
        tensor.error = sums[index].error();
        total.add(sums[index]);
    }
    if (total.weights > 0) diff.total = total.error();
    for (const gguf::Tensor& tensor : variant.tensors()) {
        if (!reference.find(tensor.name))
            diff.tensors.push_back({tensor.name, "", tensor.typeName, {}, whyIncomparable(nullptr, &tensor)});
    }
    return diff;
}

DiffHistograms diffHistograms(const gguf::File& reference, const gguf::File& variant, const std::string& name,
                              size_t bins, const Progress& progress) {
    const gguf::Tensor* a = reference.find(name);
    const gguf::Tensor* b = variant.find(name);
    if (const std::string why = whyIncomparable(a, b); !a || !b || !why.empty())
        throw Error("The tensor {} cannot be compared. {}", name, why);

    const auto first = rangeOf(reference, *a, progress);
    const auto second = rangeOf(variant, *b, progress);
    analysis::Range range = first.value_or(second.value_or(analysis::Range()));
    if (second) range = {std::min(range.low, second->low), std::max(range.high, second->high)};
    std::vector<Piece> pieces;
    addPieces(pieces, *a, *b);
    return {analysis::histogramOf(reference, *a, analysis::Quantity::Values, bins, range, progress),
            analysis::histogramOf(variant, *b, analysis::Quantity::Values, bins, range, progress),
            histogramOfDifference(reference, variant, pieces, bins, progress)};
}

}  // namespace qs::compare
