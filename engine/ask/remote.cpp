#include "ask/remote.h"

#include <nlohmann/json.hpp>

#include "ask/completion.h"

namespace qs::ask {
namespace {

constexpr int alternatives = 20;  // The most that OpenAI's API and vLLM give.
constexpr size_t longestList = size_t{16} << 20;

Json extras(const runtime::Sampling& sampling, bool withOdds) {
    Json fields = {{"stream_options", {{"include_usage", true}}},
                   {"top_k", sampling.topK},
                   {"min_p", asTyped(sampling.minP)},
                   // llama-server's spelling, and vLLM's.
                   {"repeat_penalty", asTyped(sampling.repeatPenalty)},
                   {"repetition_penalty", asTyped(sampling.repeatPenalty)}};
    if (withOdds) fields.update({{"logprobs", true}, {"top_logprobs", alternatives}});
    return fields;
}

bool turnsDownFields(const library::Response& response) {
    return response.status == 400 || response.status == 422;
}

}  // namespace

void Remote::reply(const Messages& messages, bool withOdds, Trace& trace, const std::function<void()>& onText,
                   const Progress& progress) {
    if (model_.empty()) model_ = firstModel(progress);
    CompletionReader reader(endpoint_, onText, trace);
    const auto post = [&](bool withExtras) {
        Json request = requestFor(messages);
        if (withExtras) request.update(extras(settings_.sampling, withOdds));
        return endpoint_.send("/chat/completions", dumpJson(request),
                              std::bind_front(&CompletionReader::push, &reader), progress);
    };
    library::Response response = post(takesExtras_);
    if (takesExtras_ && turnsDownFields(response)) {
        response = post(false);
        takesExtras_ = turnsDownFields(response);
    }
    throwIfRefused(response);
    reader.finish();
}

std::string Remote::firstModel(const Progress& progress) const {
    std::string body;
    const auto keep = [&](const library::Response&, std::string_view bytes) {
        body += bytes;
        if (body.size() > longestList) throw Error("The endpoint's list of models is too long. Name one.");
    };
    throwIfRefused(endpoint_.send("/models", {}, keep, progress));
    const auto list = nlohmann::json::parse(body, nullptr, false);
    const nlohmann::json::json_pointer first("/data/0/id");
    if (!list.contains(first) || !list[first].is_string())
        throw Error("{} lists no model. Check the address, or name the model.", endpoint_.address());
    return list[first];
}

Json Remote::requestFor(const Messages& messages) const {
    const runtime::Sampling& sampling = settings_.sampling;
    Json request = {{"model", model_},
                    {"messages", Json::array()},
                    {"stream", true},
                    {"seed", settings_.seed()},
                    {"max_tokens", settings_.maxTokens},
                    {"temperature", asTyped(sampling.temperature)},
                    {"top_p", asTyped(sampling.topP)}};
    for (const text::ChatMessage& each : messages)
        request["messages"].push_back({{"role", each.role}, {"content", each.content}});
    if (sampling.frequencyPenalty != 0) request["frequency_penalty"] = asTyped(sampling.frequencyPenalty);
    if (sampling.presencePenalty != 0) request["presence_penalty"] = asTyped(sampling.presencePenalty);
    return request;
}

void Remote::throwIfRefused(const library::Response& response) const {
    if (response.status / 100 == 2) return;
    // What a server says of a wrong key often quotes a part of it.
    if (response.status == 401 || response.status == 403)
        throw Error("{} refuses the key, or needs one (HTTP {}).", endpoint_.address(), response.status);
    const std::string complaint =
        complaintIn(nlohmann::json::parse(response.refusal, nullptr, false), endpoint_);
    if (!complaint.empty())
        throw Error("{} answers with HTTP {}: {}", endpoint_.address(), response.status, complaint);
    throw Error("{} answers with HTTP {}. Check the address and the model's name.", endpoint_.address(),
                response.status);
}

}  // namespace qs::ask
