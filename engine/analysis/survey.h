#pragma once

// Passes over all of a tensor's values, codes or scales. Chunks are read in parallel and merged in order, so
// the threads cannot change a result.

#include <algorithm>
#include <cmath>

#include "analysis/tensor_reader.h"
#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "cpu/kernels/survey.h"

namespace qs::analysis {

/// The moments of the finite numbers seen so far, and counts of the others.
template <class Sum>
struct Tally : cpu::Moments<Sum> {
    uint64_t nans = 0;
    uint64_t infinities = 0;

    Tally() : cpu::Moments<Sum>{0, 0, INFINITY, -INFINITY, 0, 0, 0, 0} {}

    /// By Pébay's formulas for the central moments of two sets together.
    void add(const cpu::Moments<Sum>& other) {
        if (other.count == 0) return;
        cpu::Moments<Sum>& own = *this;
        const auto all = static_cast<Sum>(own.count + other.count);
        const Sum a = own.count / all;
        const Sum b = other.count / all;
        const Sum shift = other.mean - own.mean;
        const Sum spread = shift * shift * a * b * all;
        own.fourths += other.fourths + spread * shift * shift * (a * a - a * b + b * b) +
                       6 * shift * shift * (a * a * other.squares + b * b * own.squares) +
                       4 * shift * (a * other.cubes - b * own.cubes);
        own.cubes +=
            other.cubes + spread * shift * (a - b) + 3 * shift * (a * other.squares - b * own.squares);
        own.squares += other.squares + spread;
        own.mean += shift * b;
        own.count += other.count;
        own.zeros += other.zeros;
        own.min = std::min(own.min, other.min);
        own.max = std::max(own.max, other.max);
    }
};

/// Equal bins, each with its lower edge and the last with `high` too.
template <class Sum>
struct EqualBins {
    // The scale is rounded up, so that a number on an edge, as zero often is, cannot fall just short of it.
    EqualBins(Sum low, Sum high, int bins)
        : size(bins),
          forKernel{low, high,
                    low < high ? bins / (high - low) * (1 + 2 * std::numeric_limits<Sum>::epsilon()) : 0,
                    bins + 1} {}

    /// `high` lands one past the last bin, which is cheaper to mend once than to test for each time.
    size_t slots() const { return size + 2; }
    size_t counters() const { return slots() * cpu::countersPerBin; }

    static void merge(const std::vector<uint32_t>& counted, std::vector<uint64_t>& totals) {
        for (size_t at = 0; at < counted.size(); ++at) totals[at / cpu::countersPerBin] += counted[at];
    }

    /// The bins, then one for all else. If low and high are equal, that number goes to the middle bin.
    std::vector<uint64_t> finish(std::vector<uint64_t> totals) const {
        totals[size - 1] += totals[size];
        totals.erase(totals.begin() + size);
        if (forKernel.low == forKernel.high) std::swap(totals[0], totals[size / 2]);
        return totals;
    }

    int size;
    cpu::Bins<Sum> forKernel;
};

template <class Element>
class Survey {
public:
    using Sum = std::common_type_t<Element, double>;
    using Read = std::span<Element> (TensorReader::*)(uint64_t first, uint64_t count);

    /// Progress counts towards `passes` calls of tally() and countBins().
    Survey(const gguf::File& file, const gguf::Tensor& tensor, Read read, int passes,
           const Progress& progress)
        : file_(file), tensor_(tensor), read_(read), passes_(passes), progress_(progress) {}

    Tally<Sum> tally() {
        Tally<Sum> all;
        pass(Tally<Sum>(), tallyRun, [&](const Tally<Sum>& chunk) {
            all.add(chunk);
            all.nans += chunk.nans;
            all.infinities += chunk.infinities;
        });
        return all;
    }

    /// As EqualBins::finish() gives them.
    std::vector<uint64_t> countBins(Sum low, Sum high, int size) {
        const EqualBins<Sum> bins(low, high, size);
        std::vector<uint64_t> slots(bins.slots());
        using Counters = std::vector<uint32_t>;
        pass(
            Counters(bins.counters()),
            [&](Counters& counters, std::span<Element> run) {
                countRun(run, bins.forKernel, counters.data());
            },
            [&](const Counters& counters) { bins.merge(counters, slots); });
        return bins.finish(std::move(slots));
    }

private:
    static constexpr uint64_t chunkWeights = 32 * TensorReader::runWeights;
    static constexpr uint64_t stepWeights = 256 * chunkWeights;
    static constexpr bool isWide = !std::is_same_v<Element, float>;

    static cpu::Moments<Sum> measure(std::span<const Element> run) {
        if (run.empty()) return {};
        if constexpr (isWide) {
            return cpu::measure<void, Element, Sum>(run.data(), run.size());
        } else {
            return kernels().measure(run.data(), run.size());
        }
    }

    static void countRun(std::span<const Element> run, const cpu::Bins<Sum>& bins, uint32_t* counters) {
        if constexpr (isWide) {
            cpu::countBins<void>(run.data(), run.size(), bins, counters);
        } else {
            kernels().countBins(run.data(), run.size(), bins, counters);
        }
    }

    static void tallyRun(Tally<Sum>& tally, std::span<Element> run) {
        const cpu::Moments<Sum> moments = measure(run);
        if (std::isfinite(moments.mean)) return tally.add(moments);
        const size_t nans = std::count_if(run.begin(), run.end(), [](Element x) { return std::isnan(x); });
        const auto end = std::remove_if(run.begin(), run.end(), [](Element x) { return !std::isfinite(x); });
        tally.nans += nans;
        tally.infinities += run.end() - end - nans;
        tally.add(measure({run.begin(), end}));
    }

    template <class State, class AddRun, class Merge>
    void pass(const State& empty, AddRun addRun, Merge merge) {
        const uint64_t weights = tensor_.elements();
        const std::string stage = message("Measuring {}", tensor_.name);
        for (uint64_t step = 0; step < weights; step += stepWeights) {
            const uint64_t count = std::min(stepWeights, weights - step);
            std::vector<State> chunks(divideUp(count, chunkWeights));
            parallelFor(chunks.size(), [&](size_t index) {
                progress_.throwIfCancelled();
                TensorReader reader(file_, tensor_);
                State state = empty;
                const uint64_t begin = step + index * chunkWeights;
                const uint64_t end = std::min(begin + chunkWeights, weights);
                for (uint64_t first = begin; first < end; first += TensorReader::runWeights) {
                    addRun(state, (reader.*read_)(first, std::min(TensorReader::runWeights, end - first)));
                }
                chunks[index] = std::move(state);
            });
            TensorReader(file_, tensor_).throwIfChanged();
            for (const State& chunk : chunks) merge(chunk);
            progress_.update(stage, done_ += count, passes_ * weights);
        }
    }

    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    Read read_;
    int passes_;
    const Progress& progress_;
    uint64_t done_ = 0;
};

}  // namespace qs::analysis
