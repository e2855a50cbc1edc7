#pragma once

#include "compare/report.h"

namespace qs::compare {

/// The sections in the order given.
std::string renderHtml(const Report& report);

}  // namespace qs::compare
