#pragma once

#include "runtime/context.h"

namespace qs::test {

/// A file of logits, and how they were sampled.
struct GoldenRecord {
    const char* file;
    int tokens;
    size_t samples;
    size_t step;
};

/// Of goldenCases(), and of familyCases().
constexpr GoldenRecord formatRecord = {"runtime/golden_logits.txt", 70, 128, 209};
constexpr GoldenRecord familyRecord = {"runtime/families/golden_logits.txt", 200, 256, 299};

/// What is on record for one case.
class GoldenLogits {
public:
    explicit GoldenLogits(const std::string& name, const GoldenRecord& record = formatRecord);

    /// For a context that takes the case's tokens `batch` at a time.
    runtime::ContextOptions options(int batch) const;
    /// Runs them. Empty if the logits are within the tolerance, and else by how much they miss it.
    std::string fault(runtime::Context& context) const;
    /// The same, but on the way it strays far into other tokens and comes back, twice.
    std::string faultAfterRewinds(runtime::Context& context) const;

private:
    std::string judge(const std::vector<float>& logits, const runtime::Context& context) const;

    GoldenRecord record_;
    double batchedError_ = 0;
    double singleError_ = 0;
    std::vector<float> samples_;
};

}  // namespace qs::test
