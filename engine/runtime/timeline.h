#pragma once

#include "base/pages.h"
#include "graph/caches.h"

namespace qs::runtime {

/// Where each sequence stands in caches that cannot go back freely, as those of windows and recurrent layers
/// cannot, and the copies of those caches that sequence 0 can return to. Cheap to copy.
class Timeline {
public:
    /// The newest turn is the one that "regenerate" needs, so it is never dropped for another checkpoint.
    enum class Occasion : uint8_t { Turn, Interval };

    struct Track {
        int end = 0;    ///< The position that comes next.
        int reach = 0;  ///< One past the furthest that a pass may have written.
    };

    struct Checkpoint {
        Track track;
        Occasion occasion;
        std::shared_ptr<const Pages> copy;
    };

    Timeline() = default;
    Timeline(graph::Recall recall, int sequences, int mostCheckpoints);

    /// Throws unless each sequence can go on from its first token here, and the others follow that one by
    /// one. Until complete() is called, the pass counts as cut off.
    void begin(std::span<const graph::BatchToken> tokens);
    void complete() { tracks_ = afterPass_; }

    bool hasRecurrentState() const { return recall_.steps == 0; }
    bool keepsCheckpoints() const { return mostCheckpoints_ > 0; }
    uint64_t checkpointBytes() const;

    // The rest is about sequence 0.
    bool canGoOnFrom(int position) const { return canGoOn(tracks_.front(), position); }
    /// Whether there should be a checkpoint before the token at `position` runs.
    bool wantsCheckpoint(int position, Occasion occasion) const;
    /// Drops what has to go first, and then calls `copy`.
    void addCheckpoint(int position, Occasion occasion,
                       const std::function<std::shared_ptr<const Pages>()>& copy);
    /// Goes back to the last checkpoint up to `position`, if there is one, for `restore` to copy in.
    int returnTo(int position, const std::function<void(const Checkpoint&)>& restore);

private:
    bool canGoOn(Track track, int position) const;
    void dropCheckpointsAfter(int position);
    void dropLeastUseful(int now, Occasion coming);

    graph::Recall recall_;
    size_t mostCheckpoints_ = 0;
    std::vector<Track> tracks_;
    std::vector<Track> afterPass_;
    std::vector<Checkpoint> checkpoints_;  ///< By position.
};

}  // namespace qs::runtime
