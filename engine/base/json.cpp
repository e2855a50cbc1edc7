#include "base/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace qs {

Json parseJson(std::string_view text, const std::string& source) {
    const auto limitDepth = [&](int depth, Json::parse_event_t, Json&) {
        if (depth > maxJsonDepth) throw Error("{} nests more than {} levels deep.", source, maxJsonDepth);
        return true;
    };
    try {
        return Json::parse(text, limitDepth);
    } catch (const Json::exception& error) {
        const std::string_view detail = error.what();
        throw Error("{} is not valid JSON: {}", source, detail.substr(detail.find("] ") + 2, 300));
    }
}

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace qs
