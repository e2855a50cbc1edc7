#pragma once

#include <functional>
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

/// The same for a document too large to hold. Each object in the top-level list `key` is handed over as it is
/// read, and left out of the result.
nlohmann::json parseJsonList(std::string_view text, const std::string& source, const std::string& key,
                             const std::function<void(nlohmann::json item)>& onItem);

/// Serialises, replacing invalid UTF-8. An indent of -1 gives one line.
std::string dumpJson(const Json& json, int indent = -1);

}  // namespace qs
