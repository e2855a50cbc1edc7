#pragma once

#include <ctime>

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// Python's `pattern % values`.
Text formatPercent(const Text& pattern, const Value& values);
/// Python's `pattern.format(...)`.
Text formatBraces(const Text& pattern, const Arguments& arguments);
/// Python's strftime(), in English whatever the locale.
Text formatTime(const Text& pattern, const std::tm& time);

}  // namespace qs::text::jinja
