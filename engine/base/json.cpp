#include "base/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace qs {
namespace {

/// Counted ahead of parsing: with a callback to watch the depth, the parser is quadratic in sibling objects.
bool nestsTooDeeply(std::string_view text) {
    int64_t depth = 0;
    bool inString = false;
    for (size_t index = 0; index < text.size() && depth <= maxJsonDepth; ++index) {
        const char character = text[index];
        if (character == '\\') ++index;
        if (character == '"') inString = !inString;
        if (inString) continue;
        depth += (character == '[' || character == '{') - (character == ']' || character == '}');
    }
    return depth > maxJsonDepth;
}

}  // namespace

template <class Document>
Document parseJson(std::string_view text, const std::string& source) {
    if (nestsTooDeeply(text)) throw Error("{} nests more than {} levels deep.", source, maxJsonDepth);
    try {
        return Document::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view detail = error.what();
        throw Error("{} is not valid JSON: {}", source, detail.substr(detail.find("] ") + 2, 300));
    }
}

template Json parseJson(std::string_view, const std::string&);
template nlohmann::json parseJson(std::string_view, const std::string&);

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace qs
