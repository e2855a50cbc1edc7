#pragma once

#include <map>
#include <set>

#include "compare/choices.h"
#include "quantize/fit.h"
#include "quantize/source.h"

namespace qs::ui {

/// The types that the user has chosen, by the tensors' indices.
using Overrides = std::map<int, quant::Type>;

/// All that the user has chosen on the Quantize tab. A plain value, of which each job takes a copy.
struct Order {
    enum class Goal : uint8_t { Recipes, Size, Gpu };

    SourcePtr source;
    Goal goal = Goal::Recipes;
    std::set<QString> recipes = {u"Q4_K_M"_qs};
    Overrides overrides;

    std::shared_ptr<const quantize::Importance> matrix;
    std::filesystem::path matrixPath;
    bool calibrates = false;                ///< Never together with a matrix.
    TextSource text = bundledTextSource();  ///< For calibrating, and for measuring a fit.
    std::string preTokenizer;

    std::optional<QString> size;  ///< As typed. Without one, a fit is as large as Q4_K_M.
    runtime::ContextOptions context;
    std::shared_ptr<const runtime::Machine> machine;  ///< Null until it has been surveyed.
    /// Of this source, matrix and text; else null.
    std::shared_ptr<const quantize::FitMeasurement> measurement;

    bool converts() const { return source->kind == Source::Kind::Checkpoint; }
};

// These may take a moment, and throw an Error for an order that cannot be met.

/// The source as it is, or as it will be converted.
quantize::Plan unchangedPlan(const Order& order);
/// Without those that would only copy the source.
std::vector<const quantize::Recipe*> recipesFor(const Source& source);
quantize::PlanOptions planOptions(const Order& order);
quantize::Plan recipePlan(const Order& order, const quantize::Recipe& recipe);
quantize::FitTarget fitTarget(const Order& order);
/// For an order that has its measurement. The other tensors make room for those that are overridden.
quantize::Plan fitPlan(const Order& order);
/// The tensors that can be quantized, among those that a regular expression is found in the names of.
std::vector<int> tensorsMatching(const Order& order, const std::string& pattern);

}  // namespace qs::ui
