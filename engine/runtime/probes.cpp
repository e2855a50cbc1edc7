#include "runtime/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace qs::runtime {
namespace {

using namespace graph;

/// More than a tile, and no whole number of them.
constexpr int sliceRows = 136;
static_assert(sliceRows >= Probe::vocabulary);
constexpr float largestSound = 1e4F;

struct Namer {
    const Graph& graph;
    int width;

    std::string operator()(const HiddenInput&) const { return fmt::format("input {}", width); }
    std::string operator()(const Embed& op) const { return fmt::format("embedding {}", op.table.type->name); }
    std::string operator()(const RmsNorm&) const { return fmt::format("RMS norm {}", width); }
    std::string operator()(const RopeAngles&) const { return fmt::format("RoPE angles {}", width); }
    std::string operator()(const SelectOutputs&) const { return fmt::format("output selection {}", width); }

    std::string operator()(const MatMul& op) const {
        return fmt::format("matmul {} {}{}{}{}", op.linear.weight.type->name, op.linear.weight.columns,
                           op.gate ? fmt::format(" + {} gate", op.gate->weight.type->name) : "",
                           op.linear.bias || (op.gate && op.gate->bias) ? " + bias" : "",
                           op.residual ? " + residual" : "");
    }

    std::string operator()(const Rope& op) const {
        return fmt::format("RoPE {} {}/{}{}", op.pairs == RopePairs::Adjacent ? "adjacent" : "halves",
                           graph.width(op.angles), op.headSize, op.norm ? " + norm" : "");
    }

    std::string operator()(const Attention& op) const {
        return fmt::format("attention {}:{} x {}/{}", op.shape.heads, op.shape.kvHeads, op.shape.keySize,
                           op.shape.valueSize);
    }
};

class Maker {
public:
    Maker(const Graph& model, const Node& node, Probe& probe) : model_(model), node_(node), probe_(probe) {}

    void operator()(const HiddenInput&) { input(node_.width); }
    void operator()(const Embed& op) { add(Embed{slice(op.table)}); }
    void operator()(const RmsNorm& op) { add(RmsNorm{input(node_.width), vector(op.gain), op.epsilon}); }
    void operator()(const SelectOutputs&) { add(SelectOutputs{input(node_.width)}); }

    void operator()(MatMul op) {
        op.input = input(op.linear.weight.columns);
        op.linear = slice(op.linear);
        if (op.gate) op.gate = slice(*op.gate);
        // Small, so that it does not drown the product.
        if (op.residual) op.residual = input(op.linear.weight.rows, 1.0F / 16);
        add(op);
    }

    void operator()(RopeAngles op) {
        if (op.divisors) op.divisors = vector(*op.divisors);
        add(op);
    }

    void operator()(Rope op) {
        op.input = input(node_.width);
        op.angles = input(model_.width(op.angles));
        if (op.norm) op.norm->gain = vector(op.norm->gain);
        add(op);
    }

    void operator()(Attention op) {
        AttentionShape& shape = op.shape;
        const int group = shape.heads / shape.kvHeads;
        shape.kvHeads = std::min(shape.kvHeads, 2);
        shape.heads = group * shape.kvHeads;
        op.queries = input(shape.heads * shape.keySize);
        op.keys = input(shape.kvHeads * shape.keySize);
        op.values = input(shape.kvHeads * shape.valueSize);
        op.scale = 1 / std::sqrt(static_cast<float>(shape.keySize));
        add(op);
    }

private:
    template <class Op>
    Value add(const Op& op) {
        return probe_.graph.add(op);
    }

    Weight keep(const quant::TypeInfo* type, int columns, int rows, const void* data) {
        Weight weight = {fmt::format("probe.{}", probe_.storage.size()), type, columns, rows};
        const auto* bytes = static_cast<const uint8_t*>(data);
        weight.data = probe_.storage.emplace_back(bytes, bytes + weight.bytes()).data();
        return weight;
    }

    Weight keep(const std::vector<float>& values, int columns) {
        return keep(&quant::info(quant::Type::F32), columns, static_cast<int>(values.size()) / columns,
                    values.data());
    }

    /// Every run of 16 values fits 8 bits exactly, so kernels that round their input agree with those that
    /// do not, and the tolerance can be tight.
    Value input(int width, float scale = 1) {
        std::vector<float> values(size_t{Probe::vocabulary} * width);
        for (size_t index = 0; index < values.size(); ++index) {
            const int step = static_cast<int>(random_() % 255) - 127;
            const int peak = step < 0 ? -127 : 127;
            values[index] = static_cast<float>(index % width % 16 == 0 ? peak : step) / 64 * scale;
        }
        return add(Embed{keep(values, width)});
    }

    Weight slice(const Weight& whole) {
        Weight part = keep(whole.type, whole.columns, std::min(whole.rows, sliceRows), whole.data);
        std::vector<float> values(part.columns);
        for (int row = 0; row < part.rows; ++row) {
            uint8_t* bytes = probe_.storage.back().data() + row * part.rowBytes();
            part.type->decode(bytes, values.data(), values.size());
            if (!std::all_of(values.begin(), values.end(),
                             [](float v) { return std::abs(v) < largestSound; }))
                std::memset(bytes, 0, part.rowBytes());
        }
        return part;
    }

    Linear slice(const Linear& whole) {
        Linear part = {slice(whole.weight)};
        if (whole.bias) (part.bias = vector(*whole.bias))->columns = part.weight.rows;
        return part;
    }

    /// Backends are handed these as floats anyway. Some are divisors, so none may be near 0.
    Weight vector(const Weight& weight) {
        std::vector<float> values(weight.columns);
        weight.type->decode(weight.data, values.data(), values.size());
        const auto unsound = [](float v) {
            return !(std::abs(v) < largestSound && std::abs(v) > 1 / largestSound);
        };
        std::replace_if(values.begin(), values.end(), unsound, 1.0F);
        return keep(values, weight.columns);
    }

    const Graph& model_;
    const Node& node_;
    Probe& probe_;
    std::mt19937 random_{1};
};

}  // namespace

std::string probeName(const Graph& graph, const Node& node) {
    return std::visit(Namer{graph, node.width}, node.op);
}

Probe makeProbe(const Graph& graph, const Node& node) {
    Probe probe = {.name = probeName(graph, node), .graph = {}, .storage = {}};
    std::visit(Maker(graph, node, probe), node.op);
    return probe;
}

}  // namespace qs::runtime
