#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::analysis {

/// Exact figures over all of a tensor's values. NaN and Inf are only counted; the rest is about finite
/// values.
struct Statistics {
    static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

    uint64_t finite = 0;
    uint64_t zeros = 0;
    uint64_t nans = 0;
    uint64_t infinities = 0;
    /// These are NaN if no value is finite.
    double min = undefined;
    double max = undefined;
    double mean = undefined;
    double deviation = undefined;  ///< The standard deviation of the population, as NumPy's std.
    double kurtosis =
        undefined;  ///< Excess, so 0 for a normal distribution. NaN too if all values are equal.
    /// Counts in equal bins from min to max. If those are the same, the middle bin has all.
    std::vector<uint64_t> histogram = {};

    double largestMagnitude() const { return std::max(-min, max); }
    /// How many standard deviations the furthest value lies from the mean; NaN if all values are equal.
    double outlierDistance() const { return std::max(mean - min, max - mean) / deviation; }
};

/// In the order of File::tensors(). Empty for a tensor that is unreadable or not measured yet.
using ModelStatistics = std::vector<std::optional<Statistics>>;

constexpr size_t defaultBins = 64;
constexpr size_t maxBins = 4096;

/// Runs on the background pool in bounded memory, and gives the same bits with any number of threads.
Statistics tensorStatistics(const gguf::File& file, const gguf::Tensor& tensor, size_t bins = defaultBins,
                            const Progress& progress = {});

/// Codes and scales are those of quant::Coding.
enum class Quantity : uint8_t { Values, Codes, Scales };

struct Range {
    double low = 0;
    double high = 0;
    bool operator==(const Range&) const = default;
};

struct Histogram {
    Range range;
    std::vector<uint64_t> counts = {};  ///< In equal bins over the range, as in Statistics.
    uint64_t outside = 0;               ///< NaN and Inf included.

    double edge(size_t bin) const {
        return std::lerp(range.low, range.high,
                         static_cast<double>(bin) / static_cast<double>(counts.size()));
    }
};

/// Counts the whole tensor anew, so a narrow range is as exact as a wide one. Without a range it covers all
/// finite numbers, or all the codes that the type has. Codes get a bin each, whatever `bins` says.
Histogram histogramOf(const gguf::File& file, const gguf::Tensor& tensor, Quantity quantity, size_t bins,
                      std::optional<Range> range = {}, const Progress& progress = {});

}  // namespace qs::analysis
