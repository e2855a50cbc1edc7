#include "cpu/cpu_backend.h"

#include <cmath>

#include "base/error.h"
#include "base/pages.h"
#include "cpu/attention.h"
#include "cpu/dispatch.h"
#include "cpu/matmul.h"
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
            if (const auto* op = std::get_if<MatMul>(&node.op))
                size.cover(matMulScratch(*op, limits.batch, kernels));
            if (const auto* op = std::get_if<Attention>(&node.op)) size.cover(attentionScratch(*op, limits));
            const auto room = [&](const Weight* weight) {
                return weight ? carver.take<float>(weight->columns) : nullptr;
            };
            const auto [first, second] = vectorsOf(node);
            vectors.push_back({room(first), room(second)});
        }
        shared = carver.take<uint8_t>(size.shared);
        threadScratch = carver.take<uint8_t>(size.perThread * threads);
    }
};

class CpuExecutor : public HostExecutor {
public:
    CpuExecutor(Graph graph, const Plan& plan, int threads, const KernelSet& kernels)
        : graph_(std::move(graph)),
          plan_(plan),
          team_(threads),
          cache_(plan.footprint.cache),
          scratch_(plan.footprint.scratch),
          carver_(scratch_.data() + plan.valueBytes),
          layout_(graph_, plan.limits, threads, kernels, carver_),
          workspace_{kernels, team_, layout_.shared, layout_.threadScratch, layout_.size.perThread} {
        scratch_.preferHugePages();
        for (size_t index = 0; index < graph_.nodes().size(); ++index) {
            const auto weights = vectorsOf(graph_.nodes()[index]);
            for (size_t slot = 0; slot < weights.size(); ++slot) {
                const Weight* weight = weights[slot];
                if (weight) weight->type->decode(weight->data, layout_.vectors[index][slot], weight->columns);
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
        team_.run([&] {
            for (Value index = first; index < end; ++index) {
                if (stop.stop_requested()) throw Cancelled();
                if (batch.onAdvance) batch.onAdvance(static_cast<float>(index) / graph_.nodes().size());
                const Node& node = graph_.nodes()[index];
                const Step step = {batch,      index,       batch.rowsOf(node),
                                   node.width, data(index), layout_.vectors[index]};
                if (step.rows > 0) std::visit([&](const auto& op) { execute(op, step); }, node.op);
            }
        });
    }

    float* data(Value value) const override {
        return reinterpret_cast<float*>(scratch_.data() + plan_.valueOffsets[value]);
    }

    Footprint allocated() const override { return {.cache = cache_.size(), .scratch = scratch_.size()}; }

    size_t cacheBytes(int positions) const override {
        size_t bytes = 0;
        for (const std::span<uint8_t> part : cacheParts(positions)) bytes += part.size();
        return bytes;
    }

    void copyCache(CacheCopy way, int positions, uint8_t* memory) override {
        for (const std::span<uint8_t> part : cacheParts(positions)) {
            if (way == CacheCopy::Out) {
                std::copy(part.begin(), part.end(), memory);
            } else {
                std::copy_n(memory, part.size(), part.begin());
            }
            memory += part.size();
        }
    }

private:
    struct Step {
        const Batch& batch;
        Value node;
        int rows;
        int width;
        float* out;
        Vectors<float> vectors;
    };

    KvCache cacheOf(const Attention& op, Value node) const {
        return {op.shape, plan_.limits, cache_.data() + plan_.cacheOffsets[node]};
    }

    std::vector<std::span<uint8_t>> cacheParts(int positions) const {
        std::vector<std::span<uint8_t>> parts;
        for (Value node = 0; node < static_cast<Value>(graph_.nodes().size()); ++node) {
            if (const auto* op = std::get_if<Attention>(&graph_.nodes()[node].op))
                cacheOf(*op, node).listParts(positions, parts);
        }
        return parts;
    }

    const float* row(Value value, size_t index) const { return data(value) + index * graph_.width(value); }

    /// Runs body(index, that row of the output) for each row.
    template <class Body>
    void forRows(const Step& step, const Body& body) const {
        workspace_.forRows(step.rows, step.width,
                           [&](size_t index) { body(index, step.out + index * step.width); });
    }

    static void execute(const HiddenInput&, const Step& step) {
        std::copy(step.batch.hidden.begin(), step.batch.hidden.end(), step.out);
    }

    void execute(const Embed& op, const Step& step) const {
        forRows(step, [&](size_t index, float* out) {
            op.table.type->decode(op.table.data + step.batch.tokens[index].token * op.table.rowBytes(), out,
                                  step.width);
        });
    }

    void execute(const RmsNorm& op, const Step& step) const {
        forRows(step, [&](size_t index, float* out) {
            workspace_.kernels.rmsNorm(row(op.input, index), step.vectors[0], op.epsilon, out, step.width);
        });
    }

    void execute(const MatMul& op, const Step& step) const {
        runMatMul(op,
                  {data(op.input), step.vectors[0], step.vectors[1],
                   op.residual ? data(*op.residual) : nullptr, step.out, step.rows},
                  workspace_);
    }

    void execute(const RopeAngles& op, const Step& step) const {
        const float* divisors = step.vectors[0];
        const size_t pairs = op.frequencies.size();
        forRows(step, [&](size_t index, float* out) {
            for (size_t pair = 0; pair < pairs; ++pair) {
                const double angle = step.batch.tokens[index].position * op.frequencies[pair] /
                                     (divisors ? divisors[pair] : 1);
                out[pair] = static_cast<float>(std::cos(angle) * op.magnitude);
                out[pairs + pair] = static_cast<float>(std::sin(angle) * op.magnitude);
            }
        });
    }

    void execute(const Rope& op, const Step& step) const {
        const int turned = graph_.width(op.angles);
        forRows(step, [&](size_t index, float* out) {
            for (int at = 0; at < step.width; at += op.headSize) {
                const float* in = row(op.input, index) + at;
                if (op.norm) {
                    workspace_.kernels.rmsNorm(in, step.vectors[0], op.norm->epsilon, out + at, op.headSize);
                } else {
                    std::copy_n(in, op.headSize, out + at);
                }
                workspace_.kernels.rotate(out + at, row(op.angles, index), turned / 2,
                                          op.pairs == RopePairs::Adjacent);
            }
        });
    }

    void execute(const Attention& op, const Step& step) const {
        const KvCache cache = cacheOf(op, step.node);
        runAttention(op,
                     {step.batch.tokens, data(op.queries), data(op.keys), data(op.values), cache, step.out},
                     workspace_);
    }

    void execute(const SelectOutputs& op, const Step& step) const {
        float* out = step.out;
        for (size_t index = 0; index < step.batch.tokens.size(); ++index) {
            if (step.batch.tokens[index].output) out = std::copy_n(row(op.input, index), step.width, out);
        }
    }

    Graph graph_;
    Plan plan_;
    Team team_;
    Pages cache_;
    Pages scratch_;
    Carver carver_;
    WorkspaceLayout layout_;
    Workspace workspace_;
};

}  // namespace

bool CpuBackend::canMultiply(const quant::TypeInfo& type) const {
    return findFormat(kernels_, type.type) != nullptr;
}

size_t CpuBackend::cacheBytes(const Node& node, const Limits& limits) const {
    const auto* op = std::get_if<Attention>(&node.op);
    return op ? KvCache(op->shape, limits).bytes() : 0;
}

Footprint CpuBackend::overhead(const Graph& graph, const Limits& limits) const {
    Carver carver;
    const WorkspaceLayout layout(graph, limits, threads_, kernels_, carver);
    return {.scratch = carver.used()};
}

std::unique_ptr<Executor> CpuBackend::load(Graph graph, const Plan& plan, const Loading&) const {
    return std::make_unique<CpuExecutor>(std::move(graph), plan, threads_, kernels_);
}

}  // namespace qs::cpu
