#pragma once

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// Python's str(), which is what {{ }} prints.
Text toText(const Value& value);
/// Python's repr().
Text represent(const Value& value);

/// The options of Python's json.dumps().
struct JsonStyle {
    bool asciiOnly = false;
    bool sortKeys = false;
    std::optional<Text> indent;
    Text itemSeparator;
    Text keySeparator;
};
Text toJson(const Value& value, const JsonStyle& style);

}  // namespace qs::text::jinja
