#include "ask/completion.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "base/utf8.h"

namespace qs::ask {
namespace {

using nlohmann::json;

constexpr size_t longestBody = size_t{64} << 20;
constexpr size_t longestComplaint = 300;

/// Servers differ in what they leave out and what they set to null, so all that is absent reads as null.
const json& field(const json& object, const char* name) {
    static const json absent;
    const auto found = object.find(name);
    return found == object.end() ? absent : *found;
}

std::string_view textOf(const json& value) {
    return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

Choice choiceOf(const json& entry) {
    Choice choice{std::string(textOf(field(entry, "token")))};
    if (const json& bytes = field(entry, "bytes"); bytes.is_array()) {
        choice.piece.clear();
        for (const json& byte : bytes) choice.piece += byte.is_number_integer() ? byte.get<char>() : '?';
    }
    if (const json& logarithm = field(entry, "logprob"); logarithm.is_number())
        choice.probability = std::exp(std::min(logarithm.get<double>(), 0.0));
    choice.endsReply = choice.piece.empty();
    return choice;
}

std::vector<std::string> secretsOf(const Endpoint& endpoint) {
    if (endpoint.secret().empty()) return {};
    return {std::string(endpoint.secret())};
}

}  // namespace

std::string complaintIn(const json& body, const Endpoint& endpoint) {
    const json& error = field(body, "error");
    for (const json* place :
         {&field(error, "message"), &error, &field(body, "message"), &field(body, "detail")}) {
        if (textOf(*place).empty()) continue;
        std::string words = endpoint.withoutKey(std::string(textOf(*place)));
        size_t end = std::min(words.size(), longestComplaint);
        while (continuesCharacter(words[end])) --end;
        return words.substr(0, end);
    }
    return {};
}

CompletionReader::CompletionReader(const Endpoint& endpoint, const std::function<void()>& onText,
                                   Trace& trace)
    : endpoint_(endpoint),
      onText_(onText),
      trace_(trace),
      events_([this](std::string_view data) { read(data); }),
      keyGuard_(secretsOf(endpoint)) {}

void CompletionReader::push(const library::Response& response, std::string_view bytes) {
    received_ += bytes.size();
    if (received_ > longestBody)
        throw Error("The endpoint's reply is longer than {}.", formatBytes(longestBody));
    if (response.header("content-type").starts_with("text/event-stream")) return events_.push(bytes);
    whole_ += bytes;
}

void CompletionReader::finish() {
    events_.finish();
    if (!whole_.empty()) read(whole_);
    if (!ending_) throw Error("The endpoint broke off before the end of its reply.");
    show(keyGuard_.flush());
    Answer& answer = trace_.answer;
    answer.ending = *ending_;
    if (whole_.empty() && answer.tokens > 1 && sinceFirstText_)
        answer.tokensPerSecond = (answer.tokens - 1) / sinceFirstText_->seconds();
    // Odds that do not line up with the text would be shown against the wrong token.
    const bool holdsKey =
        !endpoint_.secret().empty() && pieces_.find(endpoint_.secret()) != std::string::npos;
    if (pieces_.starts_with(answer.text) && !holdsKey) trace_.steps = std::move(steps_);
}

void CompletionReader::read(std::string_view text) {
    if (text == "[DONE]") {
        ending_ = ending_.value_or(Ending::Finished);
        return;
    }
    // The parser's own message would quote the server's text.
    const json event = json::parse(text, nullptr, false);
    if (!field(event, "error").is_null())
        throw Error("The endpoint reports an error: {}", complaintIn(event, endpoint_));
    const json& choices = field(event, "choices");
    const json& counted = field(field(event, "usage"), "completion_tokens");
    if (!choices.is_array() && counted.is_null())
        throw Error("{} does not answer like an OpenAI-compatible server. Check the address.",
                    endpoint_.address());
    if (choices.is_array() && !choices.empty()) readChoice(choices.front());
    if (counted.is_number_unsigned()) trace_.answer.tokens = counted.get<int>();
}

void CompletionReader::readChoice(const json& choice) {
    const json& said = field(choice, choice.contains("delta") ? "delta" : "message");
    // Servers take a model's thinking out of its text. Here it goes back, as the other columns have it.
    std::string_view thought = textOf(field(said, "reasoning_content"));
    if (thought.empty()) thought = textOf(field(said, "reasoning"));
    if (!thought.empty() && !std::exchange(thinking_, true)) write("<think>\n");
    write(thought);
    const std::string_view content = textOf(field(said, "content"));
    if (!content.empty() && std::exchange(thinking_, false)) write("</think>\n\n");
    write(content);

    for (const json& entry : field(field(choice, "logprobs"), "content")) {
        Step& step = steps_.emplace_back(Step{pieces_.size(), choiceOf(entry)});
        for (const json& other : field(entry, "top_logprobs")) step.likeliest.push_back(choiceOf(other));
        pieces_ += step.chosen.piece;
    }
    if (const std::string_view reason = textOf(field(choice, "finish_reason")); !reason.empty())
        ending_ = reason == "length" ? Ending::TooLong : Ending::Finished;
}

void CompletionReader::write(std::string_view text) {
    if (text.empty()) return;
    if (!sinceFirstText_) sinceFirstText_.emplace();
    show(keyGuard_.push(text));
    if (keyGuard_.found()) throw Error("The endpoint's reply repeats its key, so the rest is left out.");
}

void CompletionReader::show(std::string_view text) {
    trace_.answer.text += text;
    if (!text.empty()) onText_();
}

}  // namespace qs::ask
