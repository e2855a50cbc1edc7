#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "graph/graph.h"

namespace qs::graph {

/// The most that a loaded graph must handle.
struct Limits {
    int context = 0;  ///< Positions in each sequence.
    int sequences = 1;
    int batch = 1;    ///< Tokens in one pass.
    int outputs = 1;  ///< Result rows of one pass.
};

struct BatchToken {
    int32_t token = 0;
    int32_t sequence = 0;
    int32_t position = 0;  ///< Every earlier position of the sequence is cached already, or is in this batch.
    bool output = false;
};

struct Batch {
    std::span<const BatchToken> tokens;
    std::span<const float> hidden = {};  ///< A row per token, for a graph that starts from hidden states.
};

struct Plan;

/// A graph with its memory.
class Executor {
public:
    virtual ~Executor() = default;
    /// The result's rows, valid until the next run. Throws Cancelled soon after a stop is requested.
    virtual std::span<float> run(const Batch& batch, const std::stop_token& stop) = 0;
    virtual size_t allocatedBytes() const = 0;
};

/// A place where graphs run. It states its needs without touching tensor data, then allocates just those.
class Backend {
public:
    virtual ~Backend() = default;
    virtual bool canMultiply(const quant::TypeInfo& type) const = 0;
    /// What a node keeps from one pass to the next.
    virtual size_t cacheBytes(const Node& node, const Limits& limits) const = 0;
    /// Working memory beyond the graph's values.
    virtual size_t workspaceBytes(const Graph& graph, const Limits& limits) const = 0;
    virtual std::unique_ptr<Executor> load(Graph graph, const Plan& plan) const = 0;
};

}  // namespace qs::graph
