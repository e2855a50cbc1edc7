#include "text/template_samples.h"

#include <nlohmann/json.hpp>

#include "base/clock.h"

namespace qs::text {
namespace {

/// Some templates insist on call ids of nine letters and digits.
constexpr std::string_view toolContext = R"({
    "add_generation_prompt": true,
    "documents": null,
    "messages": [
        {"role": "user", "content": "When does the sun set in Oslo?"},
        {"role": "assistant", "content": "", "tool_calls": [
            {"id": "sunset001", "type": "function",
             "function": {"name": "find_sunset", "arguments": {"place": "Oslo"}}}]},
        {"role": "tool", "name": "find_sunset", "tool_call_id": "sunset001", "content": "21:40"}],
    "tools": [{"type": "function", "function": {
        "name": "find_sunset", "description": "Gives the time of sunset today.",
        "parameters": {"type": "object", "required": ["place"],
                       "properties": {"place": {"type": "string", "description": "A town"}}}}}]
})";

}  // namespace

MarkedText renderSample(const ChatTemplate& chat, Sample sample) {
    if (sample == Sample::Tools) return chat.renderContext(parseJson(toolContext, "sample"), localTime());

    std::vector<ChatMessage> messages;
    const auto say = [&](const char* role, std::string_view words) {
        messages.push_back({role, std::string(words)});
    };
    if (sample == Sample::SystemPrompt) say("system", sampleSystemPrompt);
    say("user", sampleQuestion);
    if (sample == Sample::SeveralTurns || sample == Sample::Answered) say("assistant", sampleAnswer);
    if (sample == Sample::SeveralTurns) say("user", sampleFollowUp);
    return chat.render(messages, sample != Sample::Answered);
}

}  // namespace qs::text
