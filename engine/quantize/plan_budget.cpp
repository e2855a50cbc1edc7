#include "quantize/plan_budget.h"

#include "runtime/model.h"

namespace qs::quantize {

runtime::Budget budgetOf(const runtime::Model& source, const Plan& plan,
                         const runtime::ContextOptions& options, const runtime::Machine& machine) {
    // A budget reads no weights, so the source's may stand there under other types.
    models::WeightTable weights = source.weights();
    for (const PlannedTensor& tensor : plan.tensors) {
        if (const auto found = weights.find(tensor.name); found != weights.end())
            found->second.type = &quant::info(tensor.type);
    }
    return runtime::Budgeter(source.with(weights)).plan(options, machine);
}

}  // namespace qs::quantize
