#include "chats/record_json.h"

#include <array>
#include <nlohmann/json.hpp>

namespace qs::chats {
namespace {

constexpr std::array roleNames{"user", "assistant"};
constexpr std::array endingNames{"writing", "finished", "stopped", "context_full", "failed", "edited"};

// Each record lists its keys once, for writing and for reading.
void keysOf(runtime::Sampling& sampling, auto visit) {
    visit("temperature", sampling.temperature);
    visit("top_k", sampling.topK);
    visit("top_p", sampling.topP);
    visit("min_p", sampling.minP);
    visit("repeat_penalty", sampling.repeatPenalty);
    visit("frequency_penalty", sampling.frequencyPenalty);
    visit("presence_penalty", sampling.presencePenalty);
    visit("penalty_window", sampling.penaltyWindow);
    visit("seed", sampling.seed);
}

void keysOf(ModelRecord& model, auto visit) {
    visit("name", model.name);
    visit("quant", model.quant);
    visit("path", model.path);
}

void keysOf(Format& format, auto visit) {
    visit("template", format.templateName);
    visit("template_source", format.templateSource);
    visit("pre_tokenizer", format.preTokenizer);
    visit("folds_system", format.foldsSystem);
}

void keysOf(Settings& settings, auto visit) {
    visit("system_prompt", settings.systemPrompt);
    visit("sampling", settings.sampling);
    visit("thinking", settings.thinking);
}

void keysOf(Attachment& attachment, auto visit) {
    visit("name", attachment.name);
    visit("text", attachment.text);
}

void keysOf(Draft& draft, auto visit) {
    visit("text", draft.text);
    visit("attachments", draft.attachments);
}

void keysOf(Header& header, auto visit) {
    visit("model", header.model);
    visit("format", header.format);
    visit("settings", header.settings);
}

void keysOf(ReplyRecord& reply, auto visit) {
    visit("ending", reply.ending);
    visit("failure", reply.failure);
    visit("model", reply.modelName);
    visit("quant", reply.quant);
    visit("template", reply.templateName);
    visit("pre_tokenizer", reply.preTokenizer);
    visit("folds_system", reply.foldedSystem);
    visit("sampling", reply.sampling);
    visit("tokens", reply.tokens);
    visit("prompt_tokens", reply.promptTokens);
    visit("cached_tokens", reply.cachedTokens);
    visit("dropped_messages", reply.droppedMessages);
    visit("drafted_tokens", reply.draftedTokens);
    visit("accepted_tokens", reply.acceptedTokens);
    visit("tokens_per_second", reply.tokensPerSecond);
    visit("first_token_seconds", reply.firstTokenSeconds);
    visit("thinking_seconds", reply.thinkingSeconds);
    visit("prompt_shared", reply.promptShared);
    visit("prompt_rest", reply.promptRest);
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept List = std::same_as<T, std::vector<Attachment>>;

template <class Enum, size_t count>
Enum readName(const Field& field, const std::array<const char*, count>& names) {
    const auto found = std::find(names.begin(), names.end(), field.string());
    if (found == names.end()) field.refuse();
    return static_cast<Enum>(found - names.begin());
}

/// Null for what is empty, which an object then leaves out.
template <class T>
Json write(T value) {
    if constexpr (std::is_same_v<T, float>) {
        // By way of its shortest spelling, or 0.7 would be written as 0.699999988079071.
        return Json::parse(fmt::format("{}", value));
    } else if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else if constexpr (std::is_same_v<T, Ending>) {
        return endingNames[static_cast<size_t>(value)];
    } else if constexpr (std::is_same_v<T, std::string>) {
        return value.empty() ? Json() : Json(std::move(value));
    } else if constexpr (Optional<T>) {
        return value ? write(*value) : Json();
    } else if constexpr (List<T>) {
        Json list;
        for (auto& item : value) list.push_back(write(std::move(item)));
        return list;
    } else {
        Json object = Json::object();
        keysOf(value, [&](const char* key, auto& member) {
            if (Json written = write(std::move(member)); !written.is_null()) object[key] = std::move(written);
        });
        return object;
    }
}

/// Leaves `value` alone if the field is absent.
template <class T>
void read(const Field& field, T& value) {
    if (!field.present()) return;
    if constexpr (std::is_same_v<T, bool>) {
        value = field.flag();
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(field.number());
    } else if constexpr (std::is_integral_v<T>) {
        // Half the range of an int, so that two counts can be added.
        value =
            static_cast<T>(field.integer(0, std::numeric_limits<T>::max() / (std::is_signed_v<T> ? 2 : 1)));
    } else if constexpr (std::is_same_v<T, Ending>) {
        value = readName<Ending>(field, endingNames);
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = field.string();
    } else if constexpr (Optional<T>) {
        read(field, value.emplace());
    } else if constexpr (List<T>) {
        for (const Field& item : field.items()) read(item, value.emplace_back());
    } else {
        keysOf(value, [&](const char* key, auto& member) { read(field[key], member); });
        if constexpr (std::is_same_v<T, runtime::Sampling>) runtime::validate(value);
    }
}

}  // namespace

Json toJson(const Settings& settings) {
    return write(settings);
}

Settings readSettings(const Field& object) {
    Settings settings;
    read(object, settings);
    return settings;
}

Json toJson(const Draft& draft) {
    return write(draft);
}

Draft readDraft(const Field& object) {
    Draft draft;
    read(object, draft);
    return draft;
}

Json detailsOf(const Header& header) {
    return write(header);
}

void readDetails(const Field& object, Header& header) {
    read(object, header);
}

Json detailsOf(const Message& message) {
    Json details = {{"role", roleNames[static_cast<size_t>(message.role)]}, {"time", message.time}};
    if (!message.attachments.empty()) details["attachments"] = write(message.attachments);
    if (message.role == Role::Assistant) details["reply"] = write(message.reply);
    return details;
}

void readDetails(const Field& object, Message& message) {
    message.role = readName<Role>(object["role"], roleNames);
    message.time = readTime(object["time"]);
    if (message.role == Role::User) return read(object["attachments"], message.attachments);
    message.reply.ending = Ending::Finished;
    read(object["reply"], message.reply);
}

Time readTime(const Field& time) {
    constexpr Time year10000 = 253'402'300'800'000;
    return time.present() ? static_cast<Time>(time.integer(0, year10000)) : timeNow();
}

}  // namespace qs::chats
