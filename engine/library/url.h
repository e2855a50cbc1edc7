#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace qs::library {

/// "scheme://host", with the port unless it is the usual one; empty unless `url` is an http or https address.
/// It holds no password or signature, so it may be shown.
std::string originOf(const std::string& url);

/// Where `location` points from `base`. Throws unless that is an http or https address.
std::string resolveUrl(const std::string& base, const std::string& location);

/// Percent-encodes all but unreserved characters and those in `kept`.
std::string percentEncode(std::string_view text, std::string_view kept = {});

}  // namespace qs::library
