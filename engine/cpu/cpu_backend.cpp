#include "cpu/cpu_backend.h"

#include "base/error.h"
#include "base/pages.h"
#include "base/stopwatch.h"
#include "cpu/dispatch.h"
#include "cpu/kv_cache.h"
#include "cpu/steps.h"
#include "graph/caches.h"
#include "graph/plan.h"

namespace qs::cpu {
namespace {

using namespace graph;

struct WorkspaceLayout {
    ScratchSize size;
    uint8_t* shared;
    uint8_t* threadScratch;
    std::vector<Vectors<float>> vectors;  ///< Per node, room for its vectorsOf(), decoded.

    WorkspaceLayout(const Graph& graph, const Limits& limits, int threads, const KernelSet& kernels,
                    Carver& carver) {
        for (const Node& node : graph.nodes()) {
            size.cover(scratchOf(graph, node, limits, kernels));
            std::ranges::transform(vectorsOf(node), vectors.emplace_back().begin(),
                                   [&](const Weight* weight) {
                                       return weight ? carver.take<float>(weight->elements()) : nullptr;
                                   });
        }
        shared = carver.take<uint8_t>(size.shared);
        threadScratch = carver.take<uint8_t>(size.perThread * threads);
    }
};

class CpuExecutor : public HostExecutor {
public:
    CpuExecutor(Graph graph, const Plan& plan, int threads, const KernelSet& kernels, InputWatcher* watcher)
        : graph_(std::move(graph)),
          limits_(plan.limits),
          team_(threads),
          cache_(plan.footprint.cache),
          scratch_(plan.footprint.scratch),
          carver_(scratch_.data() + plan.valueBytes),
          layout_(graph_, plan.limits, threads, kernels, carver_),
          workspace_{kernels, team_, layout_.shared, layout_.threadScratch, layout_.size.perThread, watcher} {
        scratch_.preferHugePages();
        memory_.vectors = layout_.vectors;
        for (size_t index = 0; index < graph_.nodes().size(); ++index) {
            memory_.values.push_back(reinterpret_cast<float*>(scratch_.data() + plan.valueOffsets[index]));
            memory_.caches.push_back(cache_.data() + plan.cacheOffsets[index]);
            const Node& node = graph_.nodes()[index];
            const auto weights = vectorsOf(node);
            for (size_t slot = 0; slot < weights.size(); ++slot) {
                if (weights[slot]) decodeVector(node, *weights[slot], memory_.vectors[index][slot]);
            }
        }
    }

    std::span<float> run(const Batch& batch, const std::stop_token& stop) override {
        const auto end = static_cast<Value>(graph_.nodes().size());
        runNodes(batch, 0, end, stop);
        return {data(end - 1),
                static_cast<size_t>(batch.rowsOf(graph_.nodes().back())) * graph_.width(end - 1)};
    }

    void runNodes(const Batch& batch, Value first, Value end, const std::stop_token& stop) override {
        outputs_.clear();
        std::ranges::copy_if(batch.tokens, std::back_inserter(outputs_), &BatchToken::output);
        team_.run([&] {
            for (Value index = first; index < end; ++index) {
                if (stop.stop_requested()) throw Cancelled();
                if (batch.onAdvance) batch.onAdvance(static_cast<float>(index) / graph_.nodes().size());
                const Node& node = graph_.nodes()[index];
                const bool readsAll =
                    node.rows == Rows::Tokens || std::holds_alternative<SelectOutputs>(node.op);
                const std::span<const BatchToken> tokens = readsAll ? batch.tokens : outputs_;
                if (tokens.empty()) continue;
                const auto watch = batch.onNode ? std::optional(Stopwatch()) : std::nullopt;
                runStep({graph_, limits_, memory_, workspace_, index, tokens, batch.hidden});
                if (watch) batch.onNode(node, static_cast<int>(tokens.size()), watch->seconds());
            }
        });
    }

    float* data(Value value) const override { return memory_.values[value]; }

    Footprint allocated() const override { return {.cache = cache_.size(), .scratch = scratch_.size()}; }

    size_t cacheBytes(CachePart part) const override {
        size_t bytes = 0;
        for (const std::span<uint8_t> piece : piecesOf(part)) bytes += piece.size();
        return bytes;
    }

    void copyCache(CacheCopy way, CachePart part, uint8_t* memory) override {
        for (const std::span<uint8_t> piece : piecesOf(part)) {
            if (way == CacheCopy::Out) {
                std::copy(piece.begin(), piece.end(), memory);
            } else {
                std::copy_n(memory, piece.size(), piece.begin());
            }
            memory += piece.size();
        }
    }

private:
    std::vector<std::span<uint8_t>> piecesOf(CachePart part) const {
        std::vector<std::span<uint8_t>> pieces;
        for (const Value index : nodesHolding(part, graph_, limits_)) {
            const Node& node = graph_.nodes()[index];
            if (const auto* op = std::get_if<Attention>(&node.op)) {
                KvCache(*op, limits_, memory_.caches[index]).listParts(part.positions, pieces);
            } else {
                pieces.emplace_back(memory_.caches[index], sizeof(float) * keptFloats(node, part.positions));
            }
        }
        return pieces;
    }

    Graph graph_;
    Limits limits_;
    Team team_;
    Pages cache_;
    Pages scratch_;
    Carver carver_;
    WorkspaceLayout layout_;
    Workspace workspace_;
    Memory memory_;
    std::vector<BatchToken> outputs_;
};

}  // namespace

bool CpuBackend::canMultiply(const quant::TypeInfo& type) const {
    return findFormat(kernels_, type.type) != nullptr;
}

size_t CpuBackend::cacheBytes(const Node& node, const Limits& limits) const {
    const Attention* op = cachingAttention(node);
    return op ? KvCache(*op, limits).bytes()
              : sizeof(float) * keptFloats(node, limits.context) * limits.sequences;
}

Footprint CpuBackend::overhead(const Graph& graph, const Limits& limits) const {
    Carver carver;
    const WorkspaceLayout layout(graph, limits, threads_, kernels_, carver);
    return {.scratch = carver.used()};
}

std::unique_ptr<Executor> CpuBackend::load(Graph graph, const Plan& plan, const Loading&) const {
    return std::make_unique<CpuExecutor>(std::move(graph), plan, threads_, kernels_, watcher_);
}

}  // namespace qs::cpu
