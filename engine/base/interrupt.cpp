#include "base/interrupt.h"

#include <atomic>
#include <csignal>

namespace qs {
namespace {

std::atomic<std::stop_source*> activeSource = nullptr;

// Safe in a handler because these tokens are only polled: with no callbacks, a request is an atomic write.
void onInterrupt(int) {
    std::signal(SIGINT, SIG_DFL);
    if (std::stop_source* source = activeSource) source->request_stop();
}

}  // namespace

InterruptScope::InterruptScope() {
    activeSource = &source_;
    previousHandler_ = std::signal(SIGINT, onInterrupt);
}

InterruptScope::~InterruptScope() {
    std::signal(SIGINT, previousHandler_);
    activeSource = nullptr;
}

}  // namespace qs
