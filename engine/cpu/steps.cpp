#include "cpu/steps.h"

#include <cmath>

#include "cpu/attention.h"
#include "cpu/block_picking.h"
#include "cpu/experts.h"
#include "cpu/matmul.h"
#include "cpu/recurrence.h"
#include "graph/caches.h"

namespace qs::cpu {
namespace {

using namespace graph;

class Runner {
public:
    explicit Runner(const Step& step)
        : step_(step),
          kernels_(step.workspace.kernels),
          vectors_(step.memory.vectors[step.node]),
          rows_(static_cast<int>(step.tokens.size())),
          width_(widthOf(step.node)),
          out_(step.memory.values[step.node]) {}

    void operator()(const HiddenInput&) const { std::ranges::copy(step_.hidden, out_); }
    void operator()(const Elsewhere&) const {}

    void operator()(const Embed& op) const {
        forRows([&](size_t index, float* out) {
            op.table.type->decode(op.table.data + step_.tokens[index].token * op.table.rowBytes(), out,
                                  width_);
        });
    }

    void operator()(const NgramEmbed& op) const { runNgramEmbed(op, recurrentData(), step_.workspace); }

    void operator()(const RmsNorm& op) const {
        const int size = op.headSize > 0 ? op.headSize : width_;
        forRows([&](size_t index, float* out) {
            for (int at = 0; at < width_; at += size) {
                const float* gain = op.gain ? vectors_[0] + at % op.gain->columns : nullptr;
                kernels_.rmsNorm(row(op.input, index) + at,
                                 {gain, op.epsilon, op.scale, advanced(row(op.residual, index), at)},
                                 out + at, size);
            }
        });
    }

    void operator()(const Clip& op) const {
        forRows([&](size_t index, float* out) {
            const float past =
                static_cast<float>(step_.tokens[index].position + 1) / static_cast<float>(op.growsFrom);
            const float grown = 1 + op.growth * std::log(std::max(past, 1.0F));
            kernels_.finish(row(op.input, index), {.gate = vectors_[0], .activation = Activation::Plain}, out,
                            width_);
            for (float* head = out; head < out + width_; head += op.headSize) {
                const float length = std::sqrt(kernels_.dot(head, head, op.headSize)) + 1e-6F;
                kernels_.finish(head, {.scale = std::min(op.length / length, 1.0F) * grown}, head,
                                op.headSize);
            }
        });
    }

    void operator()(const Combine& op) const {
        const int perGate = op.gate ? width_ / widthOf(op.gate) : 1;
        const int run = perGate > 1 ? perGate : widthOf(op.input);
        forRows([&](size_t index, float* out) {
            for (int at = 0; at < width_; at += run) {
                Finish steps = {.gate = advanced(row(op.gate, index), at / perGate),
                                .activation = op.activation,
                                .scale = op.scale * (op.factor ? *vectors_[0] : 1),
                                .softCap = op.softCap,
                                .residual = advanced(row(op.residual, index), at)};
                if (perGate > 1) {
                    kernels_.finish(&steps.scale, {.gate = steps.gate, .activation = op.activation},
                                    &steps.scale, 1);
                    steps.gate = nullptr;
                }
                kernels_.finish(row(op.input, index) + at % widthOf(op.input), steps, out + at, run);
            }
        });
    }

    void operator()(const Fold& op) const {
        forRows([&](size_t index, float* out) {
            for (int part = 0; part < op.parts; ++part)
                kernels_.finish(row(op.input, index) + part * width_,
                                {.scale = op.scale, .residual = part > 0 ? out : nullptr}, out, width_);
        });
    }

    void operator()(const Dots& op) const {
        step_.workspace.forRows(rows_ * width_, op.headSize, [&](size_t head) {
            out_[head] = op.scale * kernels_.dot(row(op.left) + head * op.headSize,
                                                 row(op.right) + head * op.headSize, op.headSize);
        });
    }

    void operator()(const Softmax& op) const {
        forRows([&](size_t index, float* out) {
            const float* in = row(op.input, index);
            const float peak = *std::max_element(in, in + width_);
            float total = 0;
            for (int at = 0; at < width_; ++at) total += out[at] = std::exp((in[at] - peak) * op.scale);
            kernels_.finish(out, {.scale = 1 / total}, out, width_);
        });
    }

    void operator()(const Columns& op) const {
        forRows([&](size_t index, float* out) {
            for (int at = op.first; at < widthOf(op.input); at += op.period)
                out = std::copy_n(row(op.input, index) + at, op.count, out);
        });
    }

    void operator()(const Join& op) const {
        forRows([&](size_t index, float* out) {
            for (const Value part : {op.left, op.right})
                out = std::copy_n(row(part, index), widthOf(part), out);
        });
    }

    void operator()(const MatMul& op) const {
        runMatMul(op, {row(op.input), vectors_[0], vectors_[1], row(op.residual), out_, rows_ * op.heads},
                  step_.workspace);
    }

    void operator()(const Route& op) const {
        const size_t experts = widthOf(op.scores);
        step_.workspace.forRows(rows_, 8 * widthOf(op.scores), [&](size_t index) {
            pickExperts(op, {row(op.scores, index), experts}, vectors_, out_ + index * width_);
        });
    }

    void operator()(const Experts& op) const {
        runExperts(
            op,
            {row(op.input), row(op.route), widthOf(op.route) / 2, vectors_, row(op.residual), out_, rows_},
            step_.workspace);
    }

    void operator()(const RopeAngles& op) const {
        const float* divisors = vectors_[op.takesLongDivisors(step_.limits.context) ? 1 : 0];
        const size_t pairs = op.frequencies.size();
        forRows([&](size_t index, float* out) {
            const int position = step_.tokens[index].position / op.positionStep * op.positionStep;
            const int contextsBefore = op.growth > 0 ? position / op.shortContext : 0;
            const double magnitude = op.magnitude * (1 + op.growth * std::log1p(contextsBefore));
            for (size_t pair = 0; pair < pairs; ++pair) {
                const double angle = position * op.frequencies[pair] / (divisors ? divisors[pair] : 1);
                out[pair] = static_cast<float>(std::cos(angle) * magnitude);
                out[pairs + pair] = static_cast<float>(std::sin(angle) * magnitude);
            }
        });
    }

    void operator()(const Rope& op) const {
        forRows([&](size_t index, float* out) {
            for (int at = 0; at < width_; at += op.headSize) {
                const float* in = row(op.input, index) + at;
                if (op.norm) {
                    kernels_.rmsNorm(in, {vectors_[0], op.norm->epsilon}, out + at, op.headSize);
                } else {
                    std::copy_n(in, op.headSize, out + at);
                }
                kernels_.rotate(out + at, row(op.angles, index), widthOf(op.angles) / 2,
                                op.pairs == RopePairs::Adjacent);
            }
        });
    }

    void operator()(const PickBlocks& op) const {
        pickBlocks(op,
                   {step_.tokens, row(op.queries), widthOf(op.queries) / widthOf(op.keys), row(op.keys),
                    row(op.angles), widthOf(op.angles) / 2, vectors_[0], cachedFloats(),
                    keptFloats(node(), step_.limits.context), out_, width_},
                   step_.workspace);
    }

    void operator()(const Attention& op) const {
        const KvCache cache(op, step_.limits, step_.memory.caches[op.cacheOwner.value_or(step_.node)]);
        runAttention(op,
                     {step_.tokens, row(op.queries), op.cacheOwner ? nullptr : row(op.keys), row(op.values),
                      cache, out_, op.tokenSinks ? row(op.tokenSinks) : vectors_[0], row(op.biases),
                      widthOf(op.biases) / op.shape.heads, row(op.mask), widthOf(op.mask)},
                     step_.workspace);
    }

    void operator()(const Convolution& op) const {
        runConvolution(op, row(op.input), row(op.tokenTaps), widthOf(op.tokenTaps) / op.taps.columns,
                       recurrentData(), step_.workspace);
    }

    void operator()(const DeltaRule& op) const {
        runDeltaRule(op,
                     {row(op.queriesAndKeys), widthOf(op.queriesAndKeys) / (2 * op.headSize), row(op.values),
                      row(op.times), row(op.strengths)},
                     recurrentData(), step_.workspace);
    }

    void operator()(const SelectOutputs& op) const {
        float* out = out_;
        for (size_t index = 0; index < step_.tokens.size(); ++index) {
            if (step_.tokens[index].output) out = std::copy_n(row(op.input, index), width_, out);
        }
    }

private:
    int widthOf(std::optional<Value> value) const { return value ? step_.graph.width(*value) : 0; }

    const float* row(std::optional<Value> value, size_t index = 0) const {
        return value ? step_.memory.values[*value] + index * widthOf(value) : nullptr;
    }

    /// Runs body(index, that row of the output) for each row.
    template <class Body>
    void forRows(const Body& body) const {
        step_.workspace.forRows(rows_, width_, [&](size_t index) { body(index, out_ + index * width_); });
    }

    const Node& node() const { return step_.graph.nodes()[step_.node]; }
    float* cachedFloats() const { return reinterpret_cast<float*>(step_.memory.caches[step_.node]); }
    RecurrentData recurrentData() const {
        return {step_.tokens, vectors_, cachedFloats(), stateFloats(node()), out_};
    }

    const Step& step_;
    const KernelSet& kernels_;
    Vectors<float> vectors_;
    int rows_;
    int width_;
    float* out_;
};

}  // namespace

ScratchSize scratchOf(const Graph& graph, const Node& node, const Limits& limits, const KernelSet& kernels) {
    if (const auto* op = std::get_if<MatMul>(&node.op))
        return matMulScratch(*op, limits.batch * op->heads, kernels);
    if (const auto* op = std::get_if<PickBlocks>(&node.op)) return pickingScratch(*op, limits);
    if (const auto* op = std::get_if<Attention>(&node.op)) return attentionScratch(*op, limits);
    if (const auto* op = std::get_if<Experts>(&node.op))
        return expertsScratch(*op, graph.width(op->route) / 2, limits.rowsOf(node), kernels);
    return {};
}

void runStep(const Step& step) {
    std::visit(Runner(step), step.graph.nodes()[step.node].op);
}

}  // namespace qs::cpu
