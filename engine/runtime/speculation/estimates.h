#pragma once

// What the speculator knows of the costs and the chances of guessing.

#include <array>

#include "cpu/kernel_set.h"

namespace qs::runtime {

/// The median of the last few samples, which one slow moment does not move.
class RecentMedian {
public:
    explicit RecentMedian(double first = 0) { samples_.fill(first); }
    void add(double sample);
    double value() const;

private:
    std::array<double, 5> samples_;
    size_t next_ = 0;
};

/// How long a pass of each size takes, with that of one token as the unit.
class PassCosts {
public:
    PassCosts();
    double of(int tokens) const { return ratios_.at(tokens).value(); }
    /// 0 until a single token has been timed.
    double unitSeconds() const { return unit_.value(); }
    void record(int tokens, double seconds);

private:
    RecentMedian unit_;
    std::array<RecentMedian, cpu::smallBatch + 1> ratios_;
    int passes_ = 0;
};

/// How often a drafter's guesses have lately been right, by its confidence in them.
class Chances {
public:
    double of(float confidence) const;
    /// Of a guess that is not made yet.
    double typical() const;
    void record(float confidence, bool wasRight);

private:
    struct Tally {
        double right = 0;
        double all = 0;

        double share(double expected) const;
        void add(bool wasRight);
    };
    static constexpr int levels = 8;
    static size_t levelOf(float confidence);

    std::array<Tally, levels> byLevel_;
    Tally overall_;
};

}  // namespace qs::runtime
