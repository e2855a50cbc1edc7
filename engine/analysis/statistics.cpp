#include "analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/arithmetic.h"
#include "base/parallel.h"

namespace qs::analysis {
namespace {

constexpr uint64_t chunkWeights =
    32'768;  // A multiple of every block size, and small enough to stay in cache.
constexpr uint64_t chunksPerStep = 256;

/// For the types that a float cannot hold. It also has the range for the squares of doubles.
using Wide = long double;

template <class Element>
using SumOf = std::common_type_t<Element, double>;

template <class Stored>
void widen(const std::vector<uint8_t>& bytes, std::span<Wide> values) {
    for (size_t index = 0; index < values.size(); ++index) {
        Stored element;
        std::memcpy(&element, &bytes[index * sizeof(Stored)], sizeof(Stored));
        values[index] = element;
    }
}

using Widen = void (*)(const std::vector<uint8_t>&, std::span<Wide>);

/// Null for the types whose values are floats.
Widen widenerFor(quant::Type type) {
    if (type == quant::Type::I32) return widen<int32_t>;
    if (type == quant::Type::I64) return widen<int64_t>;
    return type == quant::Type::F64 ? widen<double> : nullptr;
}

template <class Sum>
struct Moments {
    uint64_t finite = 0;
    uint64_t zeros = 0;
    uint64_t nans = 0;
    Sum min = INFINITY;
    Sum max = -INFINITY;
    Sum mean = 0;
    Sum squares = 0;  ///< Of distances from the mean, which keeps its precision when the mean is large.

    void add(const Moments& other) {
        nans += other.nans;
        if (other.finite == 0) return;
        const Sum shift = other.mean - mean;
        const Sum share = static_cast<Sum>(other.finite) / static_cast<Sum>(finite + other.finite);
        squares += other.squares + shift * shift * static_cast<Sum>(finite) * share;
        mean += shift * share;
        finite += other.finite;
        zeros += other.zeros;
        min = std::min(min, other.min);
        max = std::max(max, other.max);
    }
};

/// Folds in four independent lanes, which keeps the processor busy without leaving the order to the compiler.
template <class Result, class Element, class Step, class Join>
Result fold(const std::vector<Element>& values, Result start, Step step, Join join) {
    Result a = start, b = start, c = start, d = start;
    size_t index = 0;
    for (; index + 4 <= values.size(); index += 4) {
        a = step(a, values[index]);
        b = step(b, values[index + 1]);
        c = step(c, values[index + 2]);
        d = step(d, values[index + 3]);
    }
    for (; index < values.size(); ++index) a = step(a, values[index]);
    return join(join(a, b), join(c, d));
}

template <class Element>
Moments<SumOf<Element>> momentsOf(std::vector<Element>& values) {
    using Sum = SumOf<Element>;
    const std::plus<> plus;
    Moments<Sum> moments;
    Sum total = fold(values, Sum{0}, plus, plus);
    if (!std::isfinite(total)) {
        moments.nans = std::count_if(values.begin(), values.end(), [](Element x) { return std::isnan(x); });
        std::erase_if(values, [](Element x) { return !std::isfinite(x); });
        total = fold(values, Sum{0}, plus, plus);
    }
    if (values.empty()) return moments;

    const auto lower = [](Element x, Element y) { return x < y ? x : y; };
    const auto higher = [](Element x, Element y) { return x > y ? x : y; };
    const Sum mean = total / static_cast<Sum>(values.size());
    const auto addSquare = [mean](Sum sum, Element x) { return sum + (x - mean) * (x - mean); };
    const auto addZero = [](uint32_t zeros, Element x) { return zeros + (x == 0); };
    moments.finite = values.size();
    moments.zeros = fold(values, uint32_t{0}, addZero, plus);
    moments.min = fold(values, values[0], lower, lower);
    moments.max = fold(values, values[0], higher, higher);
    moments.mean = mean;
    moments.squares = fold(values, Sum{0}, addSquare, plus);
    return moments;
}

template <class Element, class Sum>
std::vector<uint32_t> histogramOf(const std::vector<Element>& values, Sum min, Sum max, int bins) {
    // The maximum may land one past the last bin, which is cheaper to mend once than to test for each time.
    std::vector<uint32_t> counts(bins + 1);
    const Sum range = max - min;
    for (const Element value : values) {
        // Leaves out NaN and Inf, and keeps the index safe even if the file changed since the first pass.
        if (value >= min && value <= max) ++counts[static_cast<int>((value - min) * bins / range)];
    }
    counts[bins - 1] += counts[bins];
    counts.pop_back();
    return counts;
}

/// Two passes over a tensor: the first finds the range that the second divides into bins.
template <class Element>
class Survey {
public:
    Survey(const gguf::File& file, const gguf::Tensor& tensor, const Progress& progress)
        : file_(file), tensor_(tensor), progress_(progress), weights_(tensor.elements()) {}

    Statistics run(size_t bins) {
        Moments<SumOf<Element>> all;
        pass(momentsOf<Element>, [&](const auto& chunk) { all.add(chunk); });
        Statistics result{all.finite, all.zeros, all.nans, weights_ - all.finite - all.nans};
        result.histogram.resize(bins);
        if (all.finite == 0) return result;

        result.min = all.min;
        result.max = all.max;
        result.mean = all.mean;
        result.deviation = std::sqrt(all.squares / all.finite);
        if (all.min == all.max) {
            result.histogram[bins / 2] = all.finite;
            return result;
        }
        const auto count = [&](std::vector<Element>& values) {
            return histogramOf(values, all.min, all.max, bins);
        };
        pass(count, [&](const std::vector<uint32_t>& counts) {
            for (size_t bin = 0; bin < bins; ++bin) result.histogram[bin] += counts[bin];
        });
        return result;
    }

private:
    std::vector<Element> read(uint64_t first) const {
        std::vector<Element> values(std::min(chunkWeights, weights_ - first));
        if constexpr (std::is_same_v<Element, float>) {
            file_.decode(tensor_, first, values);
        } else {
            widenerFor(tensor_.type->type)(file_.copyBlocks(tensor_, first, values.size()), values);
        }
        return values;
    }

    /// Chunks are measured in parallel and merged in order, so the threads cannot change the result.
    template <class Measure, class Merge>
    void pass(Measure measure, Merge merge) {
        const std::string stage = message("Measuring {}", tensor_.name);
        for (uint64_t first = 0; first < weights_; first += chunkWeights * chunksPerStep) {
            const uint64_t count = std::min(chunkWeights * chunksPerStep, weights_ - first);
            std::vector<std::invoke_result_t<Measure, std::vector<Element>&>> results(
                divideUp(count, chunkWeights));
            parallelFor(results.size(), [&](size_t index) {
                progress_.throwIfCancelled();
                std::vector<Element> values = read(first + index * chunkWeights);
                results[index] = measure(values);
            });
            for (const auto& result : results) merge(result);
            progress_.update(stage, done_ += count, 2 * weights_);
        }
    }

    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    const Progress& progress_;
    uint64_t weights_;
    uint64_t done_ = 0;
};

}  // namespace

Statistics tensorStatistics(const gguf::File& file, const gguf::Tensor& tensor, size_t bins,
                            const Progress& progress) {
    if (bins < 1 || bins > maxBins) throw Error("A histogram has 1 to {} bins.", maxBins);
    tensor.throwIfUnreadable();
    if (widenerFor(tensor.type->type)) return Survey<Wide>(file, tensor, progress).run(bins);
    return Survey<float>(file, tensor, progress).run(bins);
}

}  // namespace qs::analysis
