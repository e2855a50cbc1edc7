#include "quantize/quants/previews.h"

#include "common/jobs.h"
#include "common/texts.h"
#include "quantize/parts.h"
#include "quantize/plan_budget.h"
#include "runtime/model.h"

namespace qs::ui {
namespace {

Preview previewOf(Preview::Kind kind, const quantize::Plan& plan) {
    return {.kind = kind,
            .name = fromUtf8(plan.name),
            .plan = plan,
            .bytes = plan.fileBytes(),
            .bitsPerWeight = plan.bitsPerWeight(),
            .problem = fromUtf8(plan.problem()),
            .notices = textsOf(plan.notices())};
}

void addFit(const Order& order, Previews& previews) {
    const auto& file = order.source->model->file;
    previews.range = quantize::fitRange(file, planOptions(order));
    if (order.goal == Order::Goal::Gpu && !order.machine) return;
    const quantize::FitTarget target = fitTarget(order);
    if (const auto* bytes = std::get_if<uint64_t>(&target)) previews.fitBytes = *bytes;
    if (!order.measurement) return quantize::requireReachable(file, target, planOptions(order));
    Preview& fit = previews.outputs.emplace_back(previewOf(Preview::Kind::Fit, fitPlan(order)));
    fit.divergence = quantize::expectedDivergence(*order.measurement, fit.plan);
    fit.notices += textsOf(order.measurement->notices);
}

}  // namespace

Previews previewsOf(const Order& order, const Progress& progress) {
    Previews previews;
    try {
        Preview& source =
            previews.outputs.emplace_back(previewOf(Preview::Kind::Source, unchangedPlan(order)));
        source.bytes = order.source->model->file->fileBytes();
        source.notices.clear();
        if (order.goal != Order::Goal::Recipes) {
            addFit(order, previews);
            return previews;
        }
        for (const quantize::Recipe* recipe : recipesFor(*order.source)) {
            progress.throwIfCancelled();
            previews.outputs.push_back(previewOf(Preview::Kind::Recipe, recipePlan(order, *recipe)));
        }
    } catch (const std::exception&) {
        previews.problem = currentFailure().text;
    }
    return previews;
}

std::vector<runtime::Budget> budgetsOf(const Order& order, const Previews& previews,
                                       const Progress& progress) {
    std::vector<runtime::Budget> budgets;
    try {
        const runtime::Model model(order.source->model->file);
        for (const Preview& preview : previews.outputs) {
            progress.throwIfCancelled();
            budgets.push_back(quantize::budgetOf(model, preview.plan, order.context, *order.machine));
        }
    } catch (const Error&) {
        budgets.clear();
    }
    return budgets;
}

}  // namespace qs::ui
