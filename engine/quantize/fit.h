#pragma once

// Quantizing to a size: slow measuring, then instant choosing; see docs/fit.md.

#include <variant>

#include "compare/sample_text.h"
#include "quantize/plan.h"
#include "runtime/machine.h"

namespace qs::quantize {

/// Every layer on a GPU, with the headroom that "Fit for me" leaves.
struct GpuTarget {
    runtime::Machine machine;
    runtime::ContextOptions options = {};  ///< Context, cache types, batch and device.
};

/// The most bytes of the file, or a GPU.
using FitTarget = std::variant<uint64_t, GpuTarget>;

struct FitSettings {
    /// The matrix is calibrated on the text if there is none. Overridden tensors keep their types.
    PlanOptions plan = {};
    compare::SampleText text = compare::bundledText();
    runtime::ContextOptions context = {};  ///< Threads, batch and GPU, for measuring.
    std::string preTokenizer = {};
};

/// The files that a fit can give, in bytes.
struct FitRange {
    uint64_t smallest = 0;
    uint64_t largest = 0;
};

/// These two read only the header, and throw for a model that cannot be run.
FitRange fitRange(const std::shared_ptr<const gguf::File>& source, const PlanOptions& options = {});
/// Throws an Error that gives the smallest size if no fit meets the target. Call it before measuring.
void requireReachable(const std::shared_ptr<const gguf::File>& source, const FitTarget& target,
                      const PlanOptions& options = {});

/// One type for one tensor.
struct FitOption {
    quant::Type type = quant::Type::F32;
    double divergence = 0;  ///< What it is expected to add, in nats.
};

/// All that choosing needs, for any target. Threads may share it.
struct FitMeasurement {
    std::shared_ptr<const gguf::File> source;
    Plan base;                                    ///< With the matrix, and each tensor at its smallest.
    std::vector<std::vector<FitOption>> options;  ///< For each tensor; none if it loses nothing.
    std::vector<std::string> notices = {};        ///< Fallbacks that the user must be told of.
};

/// Runs the model, which takes minutes. Throws Cancelled after a stop.
FitMeasurement measureForFit(const std::shared_ptr<const gguf::File>& source, const FitSettings& settings,
                             const Progress& progress = {});

/// The plan that loses least and meets the target, to give to writePlans(). Throws as requireReachable().
Plan planFit(const FitMeasurement& measurement, const FitTarget& target);

/// The mean KL divergence from the source that a plan is expected to have on the calibration text. It follows
/// types that were changed by hand too.
double expectedDivergence(const FitMeasurement& measurement, const Plan& plan);

}  // namespace qs::quantize
