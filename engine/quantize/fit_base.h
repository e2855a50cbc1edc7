#pragma once

// What a fit starts from.

#include "compare/scoring.h"
#include "quantize/plan.h"

namespace qs::quantize {

/// The model of a file that can be quantized and run. Throws an Error that says why not.
std::shared_ptr<const runtime::Model> modelToFit(const std::shared_ptr<const gguf::File>& source);

/// The tensors that are left to the fit have Reason::Fit and their smallest types. Without a matrix, the plan
/// has the size and the choices that it will have with a calibrated one that names no dataset.
Plan smallestPlan(const runtime::Model& model, const PlanOptions& options);

/// Most bits first, from the tensor's own type on.
std::vector<quant::Type> candidatesOf(const Plan& plan, const PlannedTensor& tensor);

/// The few tokens on which each tensor's effect is measured.
std::vector<compare::Passage> passagesToProbe(const runtime::Model& model, const compare::SampleText& text,
                                              const std::string& preTokenizer);

}  // namespace qs::quantize
