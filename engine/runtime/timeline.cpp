#include "runtime/timeline.h"

#include <utility>

#include "base/error.h"

namespace qs::runtime {
namespace {

constexpr int checkpointInterval = 1024;

}  // namespace

Timeline::Timeline(graph::Recall recall, int sequences, int mostCheckpoints)
    : recall_(recall), mostCheckpoints_(mostCheckpoints), tracks_(sequences), afterPass_(sequences) {}

bool Timeline::canGoOn(Track track, int position) const {
    if (!recall_.isFleeting() || position == 0) return true;
    return position <= track.end &&
           (track.reach <= recall_.wholeUpTo || track.reach - position <= recall_.steps);
}

void Timeline::begin(std::span<const graph::BatchToken> tokens) {
    if (!recall_.isFleeting()) return;
    afterPass_ = tracks_;
    std::vector<std::optional<int>> starts(tracks_.size());
    for (const graph::BatchToken& token : tokens) {
        Track& track = afterPass_[token.sequence];
        std::optional<int>& start = starts[token.sequence];
        if (start ? token.position != track.end : !canGoOn(track, token.position))
            throw Error("The model's caches no longer hold what came before position {}.", token.position);
        start = start.value_or(token.position);
        track = {token.position + 1, std::max(token.position == 0 ? 0 : track.reach, token.position + 1)};
    }
    for (size_t sequence = 0; sequence < starts.size(); ++sequence) {
        if (starts[sequence]) tracks_[sequence] = {*starts[sequence], afterPass_[sequence].reach};
    }
    if (starts.front()) dropCheckpointsAfter(*starts.front());
}

uint64_t Timeline::checkpointBytes() const {
    uint64_t bytes = 0;
    for (const Checkpoint& checkpoint : checkpoints_) bytes += checkpoint.copy->size();
    return bytes;
}

bool Timeline::wantsCheckpoint(int position, Occasion occasion) const {
    int last = 0;
    for (const Checkpoint& checkpoint : checkpoints_) {
        if (checkpoint.track.end <= position) last = checkpoint.track.end;
    }
    return keepsCheckpoints() && canGoOnFrom(position) &&
           position - last >= (occasion == Occasion::Turn ? 1 : checkpointInterval);
}

void Timeline::addCheckpoint(int position, Occasion occasion,
                             const std::function<std::shared_ptr<const Pages>()>& copy) {
    dropCheckpointsAfter(position);
    if (checkpoints_.size() == mostCheckpoints_) dropLeastUseful(position, occasion);
    checkpoints_.push_back({{position, tracks_.front().reach}, occasion, copy()});
}

int Timeline::returnTo(int position, const std::function<void(const Checkpoint&)>& restore) {
    dropCheckpointsAfter(position);
    tracks_.front() = {};
    if (checkpoints_.empty()) return 0;
    restore(checkpoints_.back());
    tracks_.front() = checkpoints_.back().track;
    return tracks_.front().end;
}

void Timeline::dropCheckpointsAfter(int position) {
    std::erase_if(checkpoints_,
                  [&](const Checkpoint& checkpoint) { return checkpoint.track.end > position; });
}

/// The gap that it leaves is measured against how long ago that is, so checkpoints thin out towards the
/// start.
void Timeline::dropLeastUseful(int now, Occasion coming) {
    size_t chosen = 0;
    double smallestGap = 2;
    bool hasLaterTurn = coming == Occasion::Turn;
    for (size_t index = checkpoints_.size(); index-- > 0;) {
        if (checkpoints_[index].occasion == Occasion::Turn && !std::exchange(hasLaterTurn, true)) continue;
        const int before = index > 0 ? checkpoints_[index - 1].track.end : 0;
        const int after = index + 1 < checkpoints_.size() ? checkpoints_[index + 1].track.end : now;
        const double gap = static_cast<double>(after - before) / (now - before);
        if (gap >= smallestGap) continue;
        smallestGap = gap;
        chosen = index;
    }
    checkpoints_.erase(checkpoints_.begin() + static_cast<ptrdiff_t>(chosen));
}

}  // namespace qs::runtime
