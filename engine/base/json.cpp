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

template <class Document>
Document parse(std::string_view text, const std::string& source,
               const typename Document::parser_callback_t& keep) {
    if (nestsTooDeeply(text)) throw Error("{} nests more than {} levels deep.", source, maxJsonDepth);
    try {
        return Document::parse(text, keep);
    } catch (const Json::exception& error) {
        const std::string_view detail = error.what();
        throw Error("{} is not valid JSON: {}", source, detail.substr(detail.find("] ") + 2, 300));
    }
}

}  // namespace

template <class Document>
Document parseJson(std::string_view text, const std::string& source) {
    return parse<Document>(text, source, nullptr);
}

template Json parseJson(std::string_view, const std::string&);
template nlohmann::json parseJson(std::string_view, const std::string&);

nlohmann::json parseJsonList(std::string_view text, const std::string& source, const std::string& key,
                             const std::function<void(nlohmann::json)>& onItem) {
    using Event = nlohmann::json::parse_event_t;
    bool inList = false;
    return parse<nlohmann::json>(text, source, [&](int depth, Event event, nlohmann::json& parsed) {
        if (depth == 1 && event == Event::key) inList = parsed == key;
        if (!inList || depth != 2 || event != Event::object_end) return true;
        onItem(std::move(parsed));
        return false;
    });
}

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace qs
