#pragma once

#include "quantize/quants/order.h"
#include "runtime/budget.h"

namespace qs::ui {

/// A file that an order could give, before anything is written.
struct Preview {
    enum class Kind : uint8_t { Source, Recipe, Fit };

    Kind kind = Kind::Source;
    QString name = {};
    quantize::Plan plan = {};
    uint64_t bytes = 0;
    double bitsPerWeight = 0;
    QString problem = {};  ///< Why it cannot be written as it is.
    QStringList notices = {};
    std::optional<double> divergence = {};  ///< What a fit is expected to have.
};

struct Previews {
    /// The source first, then each recipe, or the fit once it is measured.
    std::vector<Preview> outputs = {};
    QString problem = {};  ///< Why there is no more than the source.
    quantize::FitRange range = {};
    uint64_t fitBytes = 0;  ///< The size to fit, or 0.
};

Previews previewsOf(const Order& order, const Progress& progress);

/// How each of the outputs would run on the order's machine. Empty if we cannot run the model.
std::vector<runtime::Budget> budgetsOf(const Order& order, const Previews& previews,
                                       const Progress& progress);

}  // namespace qs::ui
