#pragma once

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// `owner.name`: a method or attribute, or else an item.
Value getAttribute(const Value& owner, const Text& name);
/// `owner[key]`: an item, or else a method or attribute.
Value getItem(const Value& owner, const Value& key);
/// `owner[start:stop:step]`, with None for what is left out.
Value getSlice(const Value& owner, const Value& start, const Value& stop, const Value& step);
/// A method or attribute, never an item.
std::optional<Value> findAttribute(const Value& owner, const Text& name);

}  // namespace qs::text::jinja
