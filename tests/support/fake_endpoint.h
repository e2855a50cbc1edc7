#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "support/fake_hub.h"

namespace qs::test {

inline std::string serverEvent(const Json& json) {
    return "data: " + dumpJson(json) + "\n\n";
}

/// A streamed chat completion. Each piece has odds of 3 to 1 against "?".
inline FakeHub::Reply streamedReply(const std::vector<std::string>& pieces, const char* finish = "stop") {
    FakeHub::Reply reply{200, {{"Content-Type", "text/event-stream; charset=utf-8"}}};
    for (const std::string& piece : pieces) {
        Json odds = {{"token", piece}, {"logprob", std::log(0.75)}};
        odds["top_logprobs"] = Json::array({odds, {{"token", "?"}, {"logprob", std::log(0.25)}}});
        const Json choice = {{"delta", {{"content", piece}}},
                             {"logprobs", {{"content", Json::array({odds})}}},
                             {"finish_reason", nullptr}};
        reply.body += serverEvent({{"choices", Json::array({choice})}});
    }
    const Json last = {{"delta", Json::object()}, {"finish_reason", finish}};
    reply.body += serverEvent({{"choices", Json::array({last})}});
    reply.body +=
        serverEvent({{"choices", Json::array()}, {"usage", {{"completion_tokens", pieces.size()}}}});
    reply.body += "data: [DONE]\n\n";
    return reply;
}

/// An OpenAI-compatible server on loopback, which lists one model and always gives the same reply.
class FakeEndpoint : public FakeHub {
public:
    explicit FakeEndpoint(const Reply& answer) : FakeHub(Files()) { answerWith(answer); }

    void answerWith(const Reply& answer) {
        tamper([answer](const Request& request, Reply& reply) {
            reply =
                request.target == "/v1/models" ? Reply{200, {}, R"({"data": [{"id": "served"}]})"} : answer;
        });
    }
};

}  // namespace qs::test
