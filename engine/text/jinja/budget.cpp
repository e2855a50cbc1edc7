#include "text/jinja/budget.h"

#include "base/error.h"
#include "base/units.h"

namespace qs::text::jinja {
namespace {
thread_local Budget* activeBudget = nullptr;
}

Budget::Budget() : outer_(activeBudget) {
    activeBudget = this;
}

Budget::~Budget() {
    activeBudget = outer_;
}

void Budget::spendBytes(uint64_t bytes) {
    Budget* budget = activeBudget;
    if (!budget) return;
    budget->work_ += bytes;
    if (budget->work_ > maxSteps * bytesPerStep) throw Error("Rendering takes more than {} steps.", maxSteps);
}

Reservation::Reservation() : budget_(activeBudget) {}

Reservation::~Reservation() {
    if (budget_) budget_->liveBytes_ -= bytes_;
}

void Reservation::grow(size_t bytes) {
    if (!budget_) return;
    if (bytes > maxLiveBytes - budget_->liveBytes_) {
        throw Error("Rendering needs more than {} of memory.", formatBytes(maxLiveBytes));
    }
    budget_->liveBytes_ += bytes;
    bytes_ += bytes;
}

DepthGuard::DepthGuard(int& depth, int limit) : depth_(depth) {
    if (depth >= limit) throw Error("Nesting or recursion goes more than {} levels deep.", limit);
    ++depth;
}

}  // namespace qs::text::jinja
