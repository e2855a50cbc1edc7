#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <stop_token>

#include "base/progress.h"
#include "graph/cache_types.h"
#include "graph/graph.h"

namespace qs::graph {

/// The most that a loaded graph must handle.
struct Limits {
    int context = 0;  ///< Positions in each sequence.
    int sequences = 1;
    int batch = 1;    ///< Tokens in one pass.
    int outputs = 1;  ///< Result rows of one pass.
    CacheTypes cache = {};

    int rowsOf(const Node& node) const { return node.rows == Rows::Tokens ? batch : outputs; }
};

struct BatchToken {
    int32_t token = 0;
    int32_t sequence = 0;
    int32_t position = 0;  ///< Every earlier position of the sequence is cached already, or is in this batch.
    bool output = false;
};

/// Told of a node that ran for so many rows.
using NodeTimer = std::function<void(const Node& node, int rows, double seconds)>;

struct Batch {
    std::span<const BatchToken> tokens;
    std::span<const float> hidden = {};  ///< A row per token, for a graph that starts from hidden states.
    /// Told what share of the pass is done, by a backend that is slow enough for that to matter.
    std::function<void(float share)> onAdvance = {};
    NodeTimer onNode = {};

    int rowsOf(const Node& node) const {
        const auto counts = [&](const BatchToken& token) {
            return token.output || node.rows == Rows::Tokens;
        };
        return static_cast<int>(std::count_if(tokens.begin(), tokens.end(), counts));
    }
};

/// Bytes in a backend's own memory, but for `host`.
struct Footprint {
    size_t weights = 0;  ///< Copies. Weights that are read from the mapping are not allocated.
    size_t cache = 0;
    size_t scratch = 0;
    size_t host = 0;  ///< RAM that a device is fed through.
    bool operator==(const Footprint&) const = default;
};

class HostExecutor;

struct Loading {
    Progress progress = {};
    /// Told of each part of a weight that was copied, and so need not stay in RAM.
    std::function<void(std::span<const uint8_t> bytes)> onCopied = {};
    HostExecutor* helper = nullptr;  ///< Computes the graph's Elsewhere nodes, and must outlive it.
};

struct Plan;

enum class CacheCopy : uint8_t { Out, In };

/// What the caches hold of the first `positions` of sequence 0.
struct CachePart {
    int positions = 0;
    bool onlyFleeting = false;  ///< Leaves out the caches that later tokens do not overwrite.
};

/// A graph with its memory.
class Executor {
public:
    virtual ~Executor() = default;
    /// The result's rows, valid until the next run. Throws Cancelled soon after a stop is requested.
    virtual std::span<float> run(const Batch& batch, const std::stop_token& stop) = 0;
    /// Counted from the allocations themselves.
    virtual Footprint allocated() const = 0;

    /// The size of a part of the caches, and a copy of it to or from RAM.
    virtual size_t cacheBytes(CachePart part) const = 0;
    virtual void copyCache(CacheCopy way, CachePart part, uint8_t* memory) = 0;
};

/// One whose values are in RAM, so that another backend can take over some of its nodes.
class HostExecutor : public Executor {
public:
    virtual float* data(Value value) const = 0;
    /// Runs the nodes from `first` to before `end`, whose inputs must be in place.
    virtual void runNodes(const Batch& batch, Value first, Value end, const std::stop_token& stop) = 0;
};

/// A place where graphs run. It states its needs without touching tensor data, then allocates just those.
class Backend {
public:
    virtual ~Backend() = default;
    virtual bool canMultiply(const quant::TypeInfo& type) const = 0;
    /// What a node keeps from one pass to the next.
    virtual size_t cacheBytes(const Node& node, const Limits& limits) const = 0;
    /// What it needs beyond the caches and the graph's values.
    virtual Footprint overhead(const Graph& graph, const Limits& limits) const = 0;
    virtual std::unique_ptr<Executor> load(Graph graph, const Plan& plan, const Loading& loading) const = 0;
};

}  // namespace qs::graph
