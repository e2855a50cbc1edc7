#include "analysis/statistics.h"

#include "analysis/survey.h"

namespace qs::analysis {
namespace {

void checkBins(size_t bins) {
    if (bins < 1 || bins > maxBins) throw Error("A histogram has 1 to {} bins.", maxBins);
}

/// Calls use(survey), with a survey of numbers that are wide enough.
template <class Use>
auto surveying(const gguf::File& file, const gguf::Tensor& tensor, Quantity quantity, int passes,
               const Progress& progress, Use use) {
    if (TensorReader(file, tensor).needsWide()) {
        return use(Survey<Wide>(file, tensor, &TensorReader::wideValues, passes, progress));
    }
    const auto read = quantity == Quantity::Values  ? &TensorReader::values
                      : quantity == Quantity::Codes ? &TensorReader::codes
                                                    : &TensorReader::scales;
    return use(Survey<float>(file, tensor, read, passes, progress));
}

/// With edges halfway between codes.
Range wholeCodes(const quant::Coding& coding, const std::optional<Range>& wanted) {
    const auto nearest = [&](double code) {
        return std::round(std::clamp<double>(code, coding.lowestCode, coding.highestCode));
    };
    if (!wanted) return {coding.lowestCode - 0.5, coding.highestCode + 0.5};
    const double first = nearest(wanted->low + 0.25);
    return {first - 0.5, std::max(first, nearest(wanted->high - 0.25)) + 0.5};
}

}  // namespace

Statistics tensorStatistics(const gguf::File& file, const gguf::Tensor& tensor, size_t bins,
                            const Progress& progress) {
    checkBins(bins);
    return surveying(file, tensor, Quantity::Values, 2, progress, [bins](auto survey) {
        const auto all = survey.tally();
        Statistics result{all.count, all.zeros, all.nans, all.infinities};
        if (all.count > 0) {
            result.min = all.min;
            result.max = all.max;
            // Summing equal doubles can round, which would leave a spread where there is none.
            const bool varies = all.min < all.max;
            result.mean = varies ? all.mean : all.min;
            result.deviation = varies ? std::sqrt(all.squares / all.count) : 0;
            if (varies) result.kurtosis = all.fourths / all.squares * (all.count / all.squares) - 3;
            result.histogram = survey.countBins(all.min, all.max, bins);
        }
        result.histogram.resize(bins);
        return result;
    });
}

Histogram histogramOf(const gguf::File& file, const gguf::Tensor& tensor, Quantity quantity, size_t bins,
                      std::optional<Range> range, const Progress& progress) {
    checkBins(bins);
    tensor.throwIfUnreadable();
    if (range && !(range->low <= range->high && std::isfinite(range->low) && std::isfinite(range->high))) {
        throw Error("A histogram's range needs two finite numbers, the lower one first.");
    }
    if (quantity != Quantity::Values && !tensor.type->coding) {
        throw Error("{} holds plain {} numbers, which have no codes or scales.", tensor.name,
                    tensor.typeName);
    }
    if (quantity == Quantity::Codes) {
        range = wholeCodes(*tensor.type->coding, range);
        bins = static_cast<size_t>(range->high - range->low);
    }
    return surveying(file, tensor, quantity, range ? 1 : 2, progress, [&](auto survey) {
        decltype(survey.tally()) ends;
        if (range) {
            ends.min = range->low;
            ends.max = range->high;
        } else if (ends = survey.tally(); ends.count == 0) {
            ends.min = ends.max = 0;
        }
        Histogram result{{static_cast<double>(ends.min), static_cast<double>(ends.max)},
                         survey.countBins(ends.min, ends.max, bins)};
        result.outside = result.counts.back();
        result.counts.pop_back();
        return result;
    });
}

}  // namespace qs::analysis
