#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ask/answer.h"
#include "ask/endpoint.h"
#include "ask/event_stream.h"
#include "base/stopwatch.h"
#include "runtime/stop_strings.h"

namespace qs::ask {

/// The server's own words in an error body, cut short and without the key; empty if it has none.
std::string complaintIn(const nlohmann::json& body, const Endpoint& endpoint);

/// Reads the body of a chat completion into a trace: a stream of events, or from a server that does not
/// stream, one object.
class CompletionReader {
public:
    CompletionReader(const Endpoint& endpoint, const std::function<void()>& onText, Trace& trace);

    void push(const library::Response& response, std::string_view bytes);
    /// Throws unless the reply came to its end.
    void finish();

private:
    void read(std::string_view json);
    void readChoice(const nlohmann::json& choice);
    void write(std::string_view text);
    void show(std::string_view text);

    const Endpoint& endpoint_;
    const std::function<void()>& onText_;
    Trace& trace_;
    EventStream events_;
    runtime::StopStrings keyGuard_;
    std::string whole_;
    std::vector<Step> steps_;
    std::string pieces_;  ///< The text that the steps spell.
    size_t received_ = 0;
    bool thinking_ = false;
    std::optional<Ending> ending_;
    std::optional<Stopwatch> sinceFirstText_;
};

}  // namespace qs::ask
