#pragma once

#include "runtime/context.h"

namespace qs::test {

/// What is on record for one of goldenCases().
class GoldenLogits {
public:
    explicit GoldenLogits(const std::string& name);

    /// For a context that takes the case's tokens `batch` at a time.
    static runtime::ContextOptions options(int batch);
    /// Runs them. Empty if the logits are within the tolerance, and else by how much they miss it.
    std::string fault(runtime::Context& context) const;

private:
    double batchedError_ = 0;
    double singleError_ = 0;
    std::vector<float> samples_;
};

}  // namespace qs::test
