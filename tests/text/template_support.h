#pragma once

#include <nlohmann/json.hpp>

#include "text/chat_template.h"

namespace qs::test {

/// Renders with the clock at noon on Thursday, 15 January 2026.
inline text::MarkedText renderTemplate(std::string_view source, const Json& context = Json::object()) {
    std::tm now{};
    now.tm_year = 126;
    now.tm_mday = 15;
    now.tm_hour = 12;
    now.tm_wday = 4;
    now.tm_yday = 14;
    return text::ChatTemplate(source, {}, {}).renderContext(context, now);
}

}  // namespace qs::test
