// What the tensors' statistics show.

#include "analysis/health_checks.h"
#include "models/weight_table.h"

namespace qs::analysis {
namespace {

constexpr double largestHalf = 65504;

bool holdsIntegers(const gguf::Tensor& tensor) {
    using enum quant::Type;
    const quant::Type type = tensor.type->type;
    return type == I8 || type == I16 || type == I32 || type == I64;
}

/// Unlike RoPE's divisors, a recurrent layer's decay rates or an importance matrix's sums, which may be huge.
bool isLearned(const std::string& name) {
    return (name.ends_with("weight") || name.ends_with("bias") || name.ends_with("lora_a") ||
            name.ends_with("lora_b")) &&
           name.find("rope_") == std::string::npos;
}

/// A clamp's bound is infinite where it does not clamp.
bool isBound(const gguf::Tensor& tensor) {
    return tensor.elements() == 1 && (tensor.name.ends_with("_min") || tensor.name.ends_with("_max"));
}

/// llama-imatrix writes NaN there for a figure that does not apply.
bool describesImportance(const gguf::File& file, const gguf::Tensor& tensor) {
    return tensor.name.ends_with(".stats") && file.kind() == gguf::Kind::Imatrix;
}

}  // namespace

Health withValueChecks(Health health, const gguf::File& file, const ModelStatistics& statistics) {
    const std::string again = message(
        "Compare the file's SHA-256 with the publisher's. If they match, the fault was there when the file "
        "was made, so use another variant.");
    Finding nans = {Severity::Problem, "nan", message("Some values are not numbers (NaN)"),
                    message("One NaN spreads to everything that is computed from it."), again};
    Finding infinities = {Severity::Problem, "inf", message("Some values are infinite"),
                          message("This comes from damage, or from an overflow when the file was converted."),
                          again};
    Finding huge = {
        Severity::Warning, "huge-values", message("Some values are absurdly large"),
        message("Trained weights are seldom above a few hundred, and these are above {}.", largestHalf),
        again};
    Finding zeros = {
        Severity::Warning, "all-zeros", message("Some tensors are all zeros"),
        message("An unfinished download can leave such holes. A few models have them by design."),
        message("Compare the file's SHA-256 with the publisher's.")};
    Finding zeroBiases = {Severity::Note, "zero-biases", message("Some biases or single values are zero"),
                          message("That is common, and does no harm.")};

    bool spoilsReplies = false;
    for (size_t index = 0; index < statistics.size(); ++index) {
        const gguf::Tensor& tensor = file.tensors()[index];
        if (!statistics[index] || !tensor.problem.empty()) continue;
        ++health.checkedTensors;
        if (holdsIntegers(tensor) || describesImportance(file, tensor)) continue;
        const Statistics& values = *statistics[index];
        const auto name = [&](Finding& finding, std::string detail = {}) {
            finding.tensors.push_back({tensor.name, static_cast<int>(index), std::move(detail)});
        };
        const bool infinite = values.infinities > 0 && !isBound(tensor);
        if (values.nans > 0) name(nans, message("{} NaN", values.nans));
        if (infinite) name(infinities, message("{} Inf", values.infinities));
        spoilsReplies |= (values.nans > 0 || infinite) && !models::isBesideTheModel(tensor);
        if (values.largestMagnitude() > largestHalf && isLearned(tensor.name)) {
            name(huge, message("up to {:.3g}", values.largestMagnitude()));
        }
        if (values.zeros > 0 && values.zeros == tensor.elements()) {
            name(tensor.name.ends_with("bias") || values.zeros == 1 ? zeroBiases : zeros);
        }
    }

    for (Finding* finding : {&nans, &infinities, &huge, &zeros, &zeroBiases}) {
        if (!finding->tensors.empty()) health.findings.push_back(std::move(*finding));
    }
    sortWorstFirst(health.findings);
    if (spoilsReplies && health.verdict.runs) {
        health.verdict = {
            true, false, message("This model loads, but its values are damaged"),
            message("A reply stops with an error as soon as it meets a NaN or an infinite weight.")};
    }
    return health;
}

}  // namespace qs::analysis
