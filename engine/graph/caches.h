#pragma once

// What nodes keep from one pass to the next, as far as that is the same on every backend.

#include <limits>

#include "graph/backend.h"

namespace qs::graph {

/// Attention caches come in tiles of this many positions.
constexpr int cacheTile = 64;

/// The positions of a sequence that there is room for. Where a window makes them fewer than the context, they
/// form a ring, which holds the window and a batch.
int cachedPositions(const Attention& op, const Limits& limits);

/// The node's op, if it is attention with a cache of its own.
const Attention* cachingAttention(const Node& node);

/// The floats that a recurrent node keeps for each sequence; 0 for any other.
size_t stateFloats(const Node& node);

/// The floats that any node but attention keeps of a sequence's first `positions`.
size_t keptFloats(const Node& node, int positions);

/// How far a sequence can go back and still find all that it needs in the caches.
struct Recall {
    static constexpr int unlimited = std::numeric_limits<int>::max();

    int wholeUpTo = unlimited;  ///< Until it has been longer than this, to anywhere.
    int steps = unlimited;      ///< After that, this many positions from the furthest that it has reached.

    bool isFleeting() const { return steps != unlimited; }
    void limitTo(const Recall& other);
};

Recall recallOf(const Node& node, const Limits& limits);

std::vector<Value> nodesHolding(CachePart part, const Graph& graph, const Limits& limits);

}  // namespace qs::graph
