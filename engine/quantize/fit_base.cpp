#include "quantize/fit_base.h"

#include <algorithm>

#include "quantize/header.h"
#include "quantize/roles.h"

namespace qs::quantize {
namespace {

/// A sensitivity that is a third off costs only a few percent, so a little text of several kinds will do.
/// The tokens that are read, and those that are scored, fill the kernels' tiles of six.
constexpr int passageTokens = 67;
constexpr size_t passageCount = 4;
constexpr size_t unscoredTokens = 7;

}  // namespace

std::shared_ptr<const runtime::Model> modelToFit(const std::shared_ptr<const gguf::File>& source) {
    sourceOf(*source);
    try {
        return std::make_shared<const runtime::Model>(source);
    } catch (const Error& error) {
        throw Error("A fit runs the model, so choose a recipe for this one. {}", error.what());
    }
}

Plan smallestPlan(const runtime::Model& model, const PlanOptions& options) {
    const Source source = sourceOf(model.file());
    const Recipe& recipe = *findRecipe("Q8_0");
    Plan plan = makePlan(source, recipe, {options.importance, options.importancePath, true});
    if (!options.importance) {
        const auto calibrated = std::make_shared<Importance>();
        calibrated->chunks = 1;
        plan.metadata = metadataFor(source.metadata, recipe, {calibrated});
        const graph::Graph graph = model.graph();
        const auto used = graph.weightNames();
        for (PlannedTensor& tensor : plan.tensors) tensor.hasImportance &= used.contains(tensor.name);
    }
    // It follows no recipe, and readers then name it by its commonest type.
    plan.metadata.erase("general.file_type");
    for (PlannedTensor& tensor : plan.tensors) {
        if (tensor.quantizable()) tensor.setType(candidatesOf(plan, tensor).back(), Reason::Fit);
    }
    applyOverrides(plan, options.overrides);
    return plan;
}

std::vector<quant::Type> candidatesOf(const Plan& plan, const PlannedTensor& tensor) {
    const double ownBits = quant::info(tensor.sourceType).bitsPerWeight();
    const double fewestBits =
        keepsEightBits(tensor.name, plan.metadata.label("general.architecture")) ? 8 : 0;
    std::vector<quant::Type> types = tensor.choices();
    // For these two types llama.cpp sums the inputs in halves, which those of ffn_down can overflow.
    const auto mayOverflow = [&](quant::Type type) {
        return (type == quant::Type::Q4_1 || type == quant::Type::Q5_1) && roleOf(tensor.name) == Role::Down;
    };
    std::erase_if(types, [&](quant::Type type) {
        const double bits = quant::info(type).bitsPerWeight();
        return type != tensor.sourceType && (bits >= ownBits || bits < fewestBits || mayOverflow(type));
    });
    return types;
}

std::vector<compare::Passage> passagesToProbe(const runtime::Model& model, const compare::SampleText& text,
                                              const std::string& preTokenizer) {
    std::vector<compare::Passage> passages =
        compare::spreadOver(compare::passagesOf(model, text, passageTokens, preTokenizer), passageCount);
    for (compare::Passage& passage : passages) passage.unscored = unscoredTokens;
    return passages;
}

}  // namespace qs::quantize
