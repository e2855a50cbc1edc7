#pragma once

#include "quantize/quants/order.h"
#include "quantize/tool.h"

namespace qs::ui {

/// Is told, on the UI thread, what the order was before a step and what the step has made of it.
using OrderAdvance = std::function<void(const Order& before, const Order& after)>;

/// Converts, calibrates, and then writes the recipes, measures for a fit or writes that; each only if the
/// order calls for it.
Task quantTask(const Order& order, const Destination& destination, const OrderAdvance& advance);

}  // namespace qs::ui
