#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace qs::ask {

/// Cuts a stream of server-sent events, arriving in any pieces, into the data of each event.
class EventStream {
public:
    using Handler = std::function<void(std::string_view data)>;

    explicit EventStream(Handler onEvent) : onEvent_(std::move(onEvent)) {}

    void push(std::string_view bytes);
    /// Gives a last event that no blank line followed.
    void finish();

private:
    void endLine();

    Handler onEvent_;
    std::string line_;
    std::string data_;
    bool afterReturn_ = false;
};

}  // namespace qs::ask
