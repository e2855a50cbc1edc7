#pragma once

#include <stop_token>

namespace qs {

/// While one lives, the first Ctrl+C requests a stop, and only a second ends the program. One at a time.
class InterruptScope {
public:
    InterruptScope();
    ~InterruptScope();
    InterruptScope(const InterruptScope&) = delete;
    InterruptScope& operator=(const InterruptScope&) = delete;

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    void (*previousHandler_)(int) = nullptr;
};

}  // namespace qs
