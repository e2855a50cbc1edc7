#pragma once

#include <cstddef>
#include <cstdint>

namespace qs::text::jinja {

// Templates arrive in downloads, so everything that they can make grow has a limit.
constexpr size_t maxSourceBytes = size_t{1} << 20;
constexpr size_t maxNameBytes = 256;
constexpr int maxSyntaxDepth = 100;
constexpr int maxEvaluationDepth = 1000;
constexpr int maxValueDepth = 200;
constexpr size_t maxTextBytes = size_t{32} << 20;
constexpr size_t maxListItems = 1'000'000;
constexpr size_t maxRangeItems = 100'000;
constexpr size_t maxLiveBytes = size_t{256} << 20;
constexpr uint64_t maxSteps = 40'000'000;

/// While one lives, this thread's work and memory count against the limits.
class Budget {
public:
    Budget();
    ~Budget();
    Budget(const Budget&) = delete;
    Budget& operator=(const Budget&) = delete;

    /// A step is about the work of evaluating one expression.
    static void spendSteps(uint64_t steps) { spendBytes(steps * bytesPerStep); }
    /// For bytes that are looked at one by one.
    static void spendScan(uint64_t bytes) { spendBytes(bytes * 8); }
    /// For bytes that are copied or compared in bulk.
    static void spendBytes(uint64_t bytes);

private:
    friend class Reservation;
    static constexpr uint64_t bytesPerStep = 64;

    Budget* outer_;
    uint64_t work_ = 0;
    size_t liveBytes_ = 0;
};

/// Memory that counts against the thread's budget, if it has one, until this is destroyed.
class Reservation {
public:
    Reservation();
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    void grow(size_t bytes);
    /// False for the constants of a parsed template, which threads share.
    bool belongsToRender() const { return budget_ != nullptr; }

private:
    Budget* budget_;
    size_t bytes_ = 0;
};

/// Counts one level of recursion while it lives.
class DepthGuard {
public:
    DepthGuard(int& depth, int limit);
    ~DepthGuard() { --depth_; }
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;

private:
    int& depth_;
};

}  // namespace qs::text::jinja
