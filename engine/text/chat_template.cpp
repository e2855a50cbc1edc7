#include "text/chat_template.h"

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/units.h"
#include "text/channels.h"
#include "text/jinja/evaluator.h"
#include "text/thinking.h"

namespace qs::text {
namespace {

using jinja::Text;
using jinja::Value;

enum class Origin {
    Program,
    User,
    Conversation,  ///< The user's, except for each message's role.
};

Value toValue(const Json& json, Origin origin, int& depth) {
    const jinja::DepthGuard guard(depth, jinja::maxValueDepth);
    const bool fromUser = origin != Origin::Program;
    if (json.is_string()) return Text(json.get_ref<const std::string&>(), fromUser);
    if (json.is_boolean()) return json.get<bool>();
    if (json.is_number_float()) return json.get<double>();
    if (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX) {
        throw Error("Integers beyond 64 bits are not supported.");
    }
    if (json.is_number()) return json.get<int64_t>();
    if (json.is_array()) {
        const auto list = jinja::List::make();
        for (const Json& item : json) list->add(toValue(item, origin, depth));
        return list;
    }
    if (!json.is_object()) return jinja::None{};
    const auto dict = std::make_shared<jinja::Dict>();
    for (const auto& [key, item] : json.get_ref<const Json::object_t&>()) {
        const bool trusted = !fromUser || (origin == Origin::Conversation && key == "role");
        dict->set(Text(key, fromUser), toValue(item, trusted ? Origin::Program : Origin::User, depth));
    }
    return dict;
}

void setVariables(jinja::Scope& scope, const Json& context) {
    if (!context.is_object()) throw TemplateError("The context of a chat template must be a JSON object.");
    try {
        int depth = 0;
        for (const auto& [name, json] : context.get_ref<const Json::object_t&>()) {
            const Origin origin = name == "messages"                       ? Origin::Conversation
                                  : name == "tools" || name == "documents" ? Origin::User
                                                                           : Origin::Program;
            scope.set(name, toValue(json, origin, depth));
        }
    } catch (const Error& error) {
        throw TemplateError("The conversation is beyond what a chat template can take: {}", error.what());
    }
}

Json toJson(const ChatMessage& turn) {
    if (turn.role != "assistant") return {{"role", turn.role}, {"content", turn.content}};
    const ReplyParts parts = splitThinking(turn.content);
    Json reply = {{"role", turn.role}, {"content", withHarmlessChannelMarks(parts.answer)}};
    if (!parts.thinking.empty()) reply["reasoning_content"] = parts.thinking;
    return reply;
}

}  // namespace

ChatTemplate::ChatTemplate(std::string_view source, std::string bosText, std::string eosText)
    : bosText_(std::move(bosText)), eosText_(std::move(eosText)) {
    if (source.size() > jinja::maxSourceBytes) {
        throw TemplateError("The chat template is larger than {}.", formatBytes(jinja::maxSourceBytes));
    }
    if (source.find('\0') != std::string_view::npos) {
        throw TemplateError("The chat template has zero bytes, as UTF-16 does. Save it as UTF-8 text.");
    }
    int line = 1;
    try {
        program_ = jinja::parse(source, line);
    } catch (const Error& error) {
        throw TemplateError(line, "The chat template cannot be read at line {}: {}", error.what());
    }
}

MarkedText ChatTemplate::render(std::span<const ChatMessage> messages, bool startsReply,
                                std::optional<bool> thinking) const {
    Json context = {{"messages", Json::array()}, {"add_generation_prompt", startsReply},
                    {"tools", nullptr},          {"documents", nullptr},
                    {"bos_token", bosText_},     {"eos_token", eosText_}};
    for (const ChatMessage& turn : messages) context["messages"].push_back(toJson(turn));
    const std::tm now = localTime();
    if (!thinking) return renderContext(context, now);

    const auto renderSwitched = [&](bool position) {
        // Templates know the switch by one name or the other.
        context.update({{"enable_thinking", position}, {"thinking", position}});
        return renderContext(context, now);
    };
    MarkedText rendered = renderSwitched(*thinking);
    if (rendered.text != renderSwitched(!*thinking).text) return rendered;

    // Others have levels of effort instead, and may refuse one that they do not know.
    const auto renderAtFirstOf = [&](std::initializer_list<const char*> levels) {
        for (const char* level : levels) {
            context.update({{"reasoning_effort", level}, {"reasoning_strength", level}});
            try {
                return renderSwitched(*thinking);
            } catch (const TemplateError&) {
                continue;
            }
        }
        return rendered;
    };
    MarkedText least = renderAtFirstOf({"low", "none"});
    if (!*thinking) return least;
    return least.text == rendered.text ? renderAtFirstOf({"high"}) : rendered;
}

std::optional<bool> ChatTemplate::thinkingDefault() const {
    const ChatMessage greeting[] = {{"user", "Hello"}};
    const std::string without = render(greeting, true, false).text;
    if (without == render(greeting, true, true).text) return std::nullopt;
    return render(greeting).text != without;
}

MarkedText ChatTemplate::renderContext(const Json& context, const std::tm& now) const {
    jinja::Budget budget;
    int line = 1;
    jinja::Evaluator evaluator(now, line);
    jinja::Scope scope(nullptr);
    if (!bosText_.empty()) scope.set("bos_token", Text(bosText_));
    if (!eosText_.empty()) scope.set("eos_token", Text(eosText_));
    setVariables(scope, context);
    try {
        return evaluator.render(program_->body, scope).marked();
    } catch (const jinja::Refusal& refusal) {
        throw TemplateError(line, "The chat template refuses this conversation at line {}: {}",
                            refusal.what());
    } catch (const Error& error) {
        throw TemplateError(line, "The chat template fails at line {}: {}", error.what());
    }
}

}  // namespace qs::text
