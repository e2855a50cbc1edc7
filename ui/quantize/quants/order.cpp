#include "quantize/quants/order.h"

#include <ranges>

#include "quantize/parts.h"

namespace qs::ui {
namespace {

using quantize::Plan;

void applyTo(Plan& plan, const Overrides& overrides) {
    for (const auto& [index, type] : overrides) {
        if (quantize::PlannedTensor& tensor = plan.tensors.at(index); tensor.quantizable())
            tensor.setType(type);
    }
}

quantize::Source headerOf(const Order& order) {
    return quantize::sourceOf(*order.source->model->file);
}

}  // namespace

Plan unchangedPlan(const Order& order) {
    quantize::Source header = headerOf(order);
    Plan plan;
    plan.name = order.source->model->summary.recipe;
    plan.metadata = std::move(header.metadata);
    for (const auto& [name, shape, type] : header.tensors) plan.tensors.push_back({name, shape, type, type});
    return plan;
}

std::vector<const quantize::Recipe*> recipesFor(const Source& source) {
    std::vector<const quantize::Recipe*> recipes;
    for (const quantize::Recipe& recipe : quantize::allRecipes()) {
        const bool isFloat = quant::info(recipe.type).blockSize == 1;
        const bool isOwn = recipe.name == source.model->summary.recipe;
        // A checkpoint's own file has its type chosen beside its name.
        if (source.kind == Source::Kind::Checkpoint ? isFloat || isOwn : isFloat && isOwn) continue;
        recipes.push_back(&recipe);
    }
    return recipes;
}

quantize::PlanOptions planOptions(const Order& order) {
    return {
        .importance = order.matrix, .importancePath = order.matrixPath, .importanceToCome = order.calibrates};
}

Plan recipePlan(const Order& order, const quantize::Recipe& recipe) {
    Plan plan = quantize::makePlan(headerOf(order), recipe, planOptions(order));
    applyTo(plan, order.overrides);
    return plan;
}

quantize::FitTarget fitTarget(const Order& order) {
    if (order.goal == Order::Goal::Gpu) return quantize::GpuTarget{*order.machine, order.context};
    if (order.size) return sizeIn(*order.size);
    return quantize::makePlan(headerOf(order), *quantize::findRecipe("Q4_K_M")).fileBytes();
}

Plan fitPlan(const Order& order) {
    quantize::FitMeasurement measurement = *order.measurement;
    applyTo(measurement.base, order.overrides);
    return quantize::planFit(measurement, fitTarget(order));
}

std::vector<int> tensorsMatching(const Order& order, const std::string& pattern) {
    // Any row can be F32, so no fallback hides a match.
    const Plan plan = quantize::makePlan(headerOf(order), *quantize::findRecipe("Q8_0"),
                                         {.overrides = {{pattern, quant::Type::F32}}});
    std::vector<int> tensors;
    for (const auto& [index, tensor] : std::views::enumerate(plan.tensors)) {
        if (tensor.reason == quantize::Reason::Override) tensors.push_back(static_cast<int>(index));
    }
    return tensors;
}

}  // namespace qs::ui
