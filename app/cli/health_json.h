#pragma once

#include "analysis/health.h"
#include "base/json.h"

namespace qs::cli {

/// Adds `verdict` and `findings` to an object, alike for `inspect` and `health`.
void addHealth(Json& result, const analysis::Health& health);

}  // namespace qs::cli
