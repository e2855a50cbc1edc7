#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace qs {

/// Only declared here, as the full header is slow to compile: include <nlohmann/json.hpp> where needed.
using Json = nlohmann::ordered_json;

constexpr int maxJsonDepth = 128;

/// Parses with a depth limit; an Error names `source` and the place. Json keeps the order of keys but finds
/// them by linear search, so ask for nlohmann::json where objects may be large.
template <class Document = Json>
Document parseJson(std::string_view text, const std::string& source);

/// Serialises, replacing invalid UTF-8. An indent of -1 gives one line.
std::string dumpJson(const Json& json, int indent = -1);

}  // namespace qs
