#pragma once

#include "base/json.h"
#include "runtime/setup.h"

namespace qs::cli {

/// Any notices, then a line that says where the model runs.
std::string setupText(const runtime::Setup& setup);

/// `result` with the same in its fields.
Json withSetup(Json result, const runtime::Setup& setup);

}  // namespace qs::cli
