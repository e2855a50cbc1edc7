#pragma once

#include "quantize/plan.h"
#include "runtime/budget.h"

namespace qs::quantize {

/// The budget that the plan's file will have once it is written. `source` is what the plan was made from.
runtime::Budget budgetOf(const runtime::Model& source, const Plan& plan,
                         const runtime::ContextOptions& options, const runtime::Machine& machine);

}  // namespace qs::quantize
