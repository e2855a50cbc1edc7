#pragma once

#include "ask/answer.h"
#include "ask/endpoint.h"

namespace qs::ask {

/// Asks an endpoint, and remembers what it has learnt about it. No Error of its holds the key.
class Remote : public Respondent {
public:
    Remote(Endpoint endpoint, Settings settings)
        : endpoint_(std::move(endpoint)), settings_(std::move(settings)), model_(endpoint_.model()) {}

    void reply(const Messages& messages, bool withOdds, Trace& trace, const std::function<void()>& onText,
               const Progress& progress) override;

private:
    std::string firstModel(const Progress& progress) const;
    Json requestFor(const Messages& messages) const;
    void throwIfRefused(const library::Response& response) const;

    Endpoint endpoint_;
    Settings settings_;
    std::string model_;
    /// Until the server turns down the odds, or the sampling settings that OpenAI's own API lacks.
    bool takesExtras_ = true;
};

}  // namespace qs::ask
