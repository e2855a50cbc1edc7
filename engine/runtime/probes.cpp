#include "runtime/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

namespace qs::runtime {
namespace {

using namespace graph;

/// More than a tile, and no whole number of them.
constexpr int sliceRows = 136;
static_assert(sliceRows >= Probe::vocabulary);
/// Long prompts take larger tiles through tall matrices, so those get a second probe of short rows.
constexpr int fewestTallRows = 1024;
constexpr int mostTallRows = 4096;
constexpr int tallColumns = 256;
constexpr int tallBatch = 512;
/// Of the experts: enough that some get several tiles of a batch.
constexpr int fewestExperts = 4;
constexpr int expertSide = 256;
/// Short enough for the probe's positions to go round the ring.
constexpr int widestWindow = 100;
/// More than a probe has.
constexpr int maskedPositions = 1024;
constexpr float largestSound = 1e4F;

std::string_view nameOf(Activation activation) {
    constexpr auto names =
        std::to_array<std::string_view>({"", " (GELU)", " (sigmoid)", " (plain)", " (root)", " (clamped)"});
    return names.at(static_cast<size_t>(activation));
}

std::string productName(const MatMul& op) {
    return fmt::format(
        "matmul {}{}", op.linear.weight.type->name,
        op.gate ? fmt::format(" with {} gate{}", op.gate->weight.type->name, nameOf(op.activation)) : "");
}

struct Namer {
    const Graph& graph;
    int width;

    std::string operator()(const HiddenInput&) const { return fmt::format("input {}", width); }
    std::string operator()(const Embed& op) const { return fmt::format("embedding {}", op.table.type->name); }
    std::string operator()(const Elsewhere&) const { return {}; }
    std::string operator()(const NgramEmbed&) const { return {}; }
    std::string operator()(const PickBlocks&) const { return {}; }
    std::string operator()(const Clip& op) const {
        return fmt::format("clip {}{}", op.headSize, op.growth > 0 ? ", growing" : "");
    }
    std::string operator()(const Fold&) const { return fmt::format("fold {}", width); }
    std::string operator()(const Dots& op) const { return fmt::format("dot products {}", op.headSize); }
    std::string operator()(const Softmax&) const { return "softmax"; }
    std::string operator()(const Columns& op) const {
        return fmt::format("columns {}/{}", op.count, op.period);
    }
    std::string operator()(const Join&) const { return fmt::format("join {}", width); }
    std::string operator()(const Route& op) const {
        return fmt::format("routing {}/{}", op.used, graph.width(op.scores));
    }
    std::string operator()(const Convolution& op) const {
        return fmt::format("convolution {} x {}{}", op.history() + 1, width,
                           op.tokenTaps ? ", own taps" : "");
    }
    std::string operator()(const DeltaRule& op) const {
        return fmt::format("delta rule {} x {}", op.valueHeads(), op.headSize);
    }

    std::string operator()(const RmsNorm& op) const {
        return fmt::format("RMS norm {}{}{}", op.headSize > 0 ? op.headSize : width,
                           op.gain ? "" : ", no gain", op.residual ? ", residual" : "");
    }

    std::string operator()(const Combine& op) const {
        return fmt::format(
            "combination {}{}{}{}{}", width, op.gate ? fmt::format(", gate{}", nameOf(op.activation)) : "",
            op.factor ? ", factor" : "", op.softCap > 0 ? ", cap" : "", op.residual ? ", residual" : "");
    }

    std::string operator()(const Experts& op) const {
        return fmt::format("experts {} with {} gate{}", op.up.weight.type->name, op.gate.weight.type->name,
                           nameOf(op.activation));
    }

    std::string operator()(const RopeAngles& op) const {
        return fmt::format("RoPE angles {}{}", width, op.growth > 0 ? ", growing" : "");
    }
    std::string operator()(const SelectOutputs&) const { return fmt::format("output selection {}", width); }

    std::string operator()(const MatMul& op) const {
        return fmt::format("{}, {} columns{}{}", productName(op), op.linear.weight.columns,
                           op.linear.bias || (op.gate && op.gate->bias) ? ", bias" : "",
                           op.residual ? ", residual" : "");
    }

    std::string operator()(const Rope& op) const {
        return fmt::format("RoPE {} {}/{}{}", op.pairs == RopePairs::Adjacent ? "adjacent" : "halves",
                           graph.width(op.angles), op.headSize, op.norm ? ", norm" : "");
    }

    std::string operator()(const Attention& op) const {
        return fmt::format("attention {}:{} x {}/{}{}", op.shape.heads, op.shape.kvHeads, op.shape.keySize,
                           op.shape.valueSize, op.window > 0 ? ", window" : "");
    }
};

class Maker {
public:
    Maker(const Graph& model, const Node& node, Probe& probe) : model_(model), node_(node), probe_(probe) {}

    void operator()(const HiddenInput&) { input(node_.width); }
    void operator()(const Embed& op) { add(Embed{slice(op.table, sliceRows, op.table.columns)}); }
    void operator()(const Elsewhere&) {}
    void operator()(const NgramEmbed&) {}
    void operator()(const PickBlocks&) {}
    void operator()(const Fold& op) { add(Fold{inputLike(op.input), op.parts, op.scale}); }
    void operator()(const Dots& op) {
        add(Dots{inputLike(op.left), inputLike(op.right), op.headSize, op.scale});
    }
    void operator()(const Softmax& op) { add(Softmax{inputLike(op.input)}); }
    void operator()(const Join& op) { add(Join{inputLike(op.left), inputLike(op.right)}); }
    void operator()(const Columns& op) { add(Columns{inputLike(op.input), op.first, op.count, op.period}); }
    void operator()(const SelectOutputs&) { add(SelectOutputs{input(node_.width)}); }

    void operator()(Convolution op) {
        op.input = inputLike(op.input);
        op.taps = vector(op.taps);
        if (op.tokenTaps) op.tokenTaps = inputLike(*op.tokenTaps);
        add(op);
    }

    void operator()(Clip op) {
        op.input = inputLike(op.input);
        op.gain = vector(op.gain);
        add(op);
    }

    void operator()(RmsNorm op) {
        op.input = inputLike(op.input);
        op.gain = vector(op.gain);
        if (op.residual) op.residual = inputLike(*op.residual);
        add(op);
    }

    void operator()(Combine op) {
        // A row of logits would take long, and is no different.
        const bool uniform = op.repeats == 1 && !op.gate;
        const int width = uniform ? std::min(node_.width, mostTallRows) : node_.width;
        op.input = input(width / op.repeats);
        if (op.gate) op.gate = inputLike(*op.gate);
        op.factor = vector(op.factor);
        if (op.residual) op.residual = input(width);
        add(op);
    }

    void operator()(const Route& op) {
        add(Route{smoothInput(model_.width(op.scores)), op.used, op.scoring, vector(op.preferences),
                  vector(op.factors), op.epsilon});
    }

    // Some kernels round what lies between an expert's two steps. So one probe has floats for the second
    // step, and the other a first step that hands on its input, which fits bytes.
    void operator()(const Experts& whole) {
        Experts op = fewExperts(whole);
        op.down = {keep(smoothValues(op.down.weight.elements()), op.size)};
        add(op);
    }

    void secondStep(const Experts& whole) {
        Experts op = fewExperts(whole);
        const int width = op.up.weight.columns;
        std::vector<float> choices(op.up.weight.elements());
        op.gate = {keep(choices, width)};
        for (size_t row = 0; row < choices.size() / width; ++row)
            choices[row * width + row % op.size % width] = 1;
        op.up = {keep(choices, width)};
        op.activation = Activation::Sigmoid;
        op.caps = {};
        add(op);
    }

    void operator()(DeltaRule op) {
        // Keys no longer than 1 keep the state bounded, as do rates below 0.
        op.queriesAndKeys =
            input(model_.width(op.queriesAndKeys), 0.5F / std::sqrt(static_cast<float>(op.headSize)));
        for (Value* value : {&op.values, &op.times, &op.strengths}) *value = inputLike(*value);
        op.rates = keep(std::vector(op.valueHeads(), -0.1F), op.valueHeads());
        op.timeBias = vector(op.timeBias);
        add(op);
    }

    void operator()(const MatMul& op) { product(op, sliceRows, op.linear.weight.columns); }

    /// With no more than that many of its rows and columns.
    void product(MatMul op, int rows, int columns) {
        op.linear = slice(op.linear, rows, columns);
        if (op.gate) op.gate = slice(*op.gate, rows, columns);
        op.heads = std::min(op.heads, 2);
        op.input = input(op.heads * op.linear.weight.columns);
        // Small, so that it does not drown the product.
        if (op.residual) op.residual = input(op.heads * op.linear.weight.rows, 1.0F / 16);
        add(op);
    }

    void operator()(RopeAngles op) {
        op.divisors = vector(op.divisors);
        op.longDivisors = vector(op.longDivisors);
        add(op);
    }

    void operator()(Rope op) {
        op.input = input(node_.width);
        op.angles = input(model_.width(op.angles));
        if (op.norm) op.norm->gain = vector(op.norm->gain);
        add(op);
    }

    void operator()(Attention op) {
        const AttentionShape& shape = op.shape;
        op.queries = smoothInput(shape.heads * shape.keySize);
        op.keys = smoothInput(shape.kvHeads * shape.keySize);
        op.values = smoothInput(shape.kvHeads * shape.valueSize);
        // Soft, so that no one position decides the result.
        op.scale = 0.5F / std::sqrt(static_cast<float>(shape.keySize));
        op.window = std::min(op.window, widestWindow);
        op.sinks = vector(op.sinks);
        op.cacheOwner.reset();
        if (op.tokenSinks) op.tokenSinks = inputLike(*op.tokenSinks);
        if (op.biases) op.biases = input(shape.heads * widestWindow);
        if (op.mask) op.mask = masks(op.blockSize);
        add(op);
    }

private:
    template <class Op>
    Value add(const Op& op) {
        return probe_.graph.add(op);
    }

    /// A weight of zeros, whose bytes are the last in the storage.
    Weight newWeight(const quant::TypeInfo* type, int columns, int rows) {
        Weight weight = {fmt::format("probe.{}", probe_.storage.size()), type, columns, rows};
        weight.data = probe_.storage.emplace_back(weight.bytes()).data();
        return weight;
    }

    Weight keep(const std::vector<float>& values, int columns) {
        Weight weight =
            newWeight(&quant::info(quant::Type::F32), columns, static_cast<int>(values.size()) / columns);
        std::memcpy(probe_.storage.back().data(), values.data(), weight.bytes());
        return weight;
    }

    /// On no grid, so that a quantized cache meets no ties that rounding could break either way.
    std::vector<float> smoothValues(size_t count) {
        std::vector<float> values(count);
        for (float& value : values) value = static_cast<float>(random_()) * 0x1p-30F - 2;
        return values;
    }

    Value smoothInput(int width) {
        return add(Embed{keep(smoothValues(size_t{Probe::vocabulary} * width), width)});
    }

    /// With its inputs, and not yet added.
    Experts fewExperts(const Experts& whole) {
        Experts op = whole;
        const int width = std::min(node_.width, expertSide);
        op.count = std::min(whole.count, fewestExperts);
        op.size = std::min(whole.size, expertSide);
        const auto part = [&](const Stack& stack, int rows, int columns) {
            Stack made = {slice(stack.weight, op.count * rows, columns), vector(stack.bias)};
            if (made.bias)
                made.bias = Weight{made.bias->name, made.bias->type, rows, op.count, made.bias->data};
            return made;
        };
        op.up = part(whole.up, op.size, width);
        op.gate = part(whole.gate, op.size, width);
        op.down = part(whole.down, width, op.size);
        op.input = input(width);
        op.route = add(Route{smoothInput(op.count), std::min(op.count, 2)});
        if (op.residual) op.residual = input(width, 1.0F / 1024);
        return op;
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

    /// Each lets the first block be seen.
    Value masks(int blockSize) {
        const int width = maskedPositions / blockSize / maskBits + 1;
        std::vector<float> words(size_t{Probe::vocabulary} * width);
        for (float& word : words) word = static_cast<float>(random_() % (1 << maskBits) | 1);
        return add(Embed{keep(words, width)});
    }

    Value inputLike(Value value) { return input(model_.width(value)); }

    Weight slice(const Weight& whole, int rows, int columns) {
        Weight part = newWeight(whole.type, std::min(whole.columns, columns), std::min(whole.rows, rows));
        std::vector<float> values(part.columns);
        for (int row = 0; row < part.rows; ++row) {
            const uint8_t* bytes = whole.data + row * whole.rowBytes();
            part.type->decode(bytes, values.data(), values.size());
            if (std::all_of(values.begin(), values.end(), [](float v) { return std::abs(v) < largestSound; }))
                std::memcpy(probe_.storage.back().data() + row * part.rowBytes(), bytes, part.rowBytes());
        }
        return part;
    }

    Linear slice(const Linear& whole, int rows, int columns) {
        Linear part = {slice(whole.weight, rows, columns)};
        if (whole.bias) (part.bias = vector(*whole.bias))->columns = part.weight.rows;
        return part;
    }

    /// Backends are handed these as floats anyway. Some are divisors, so none may be near 0.
    Weight vector(const Weight& weight) {
        std::vector<float> values(weight.elements());
        weight.type->decode(weight.data, values.data(), values.size());
        const auto unsound = [](float v) {
            return !(std::abs(v) < largestSound && std::abs(v) > 1 / largestSound);
        };
        std::replace_if(values.begin(), values.end(), unsound, 1.0F);
        return keep(values, weight.columns);
    }

    std::optional<Weight> vector(const std::optional<Weight>& weight) {
        return weight ? std::optional(vector(*weight)) : std::nullopt;
    }

    const Graph& model_;
    const Node& node_;
    Probe& probe_;
    std::mt19937 random_{1};
};

}  // namespace

std::vector<std::function<Probe()>> distinctProbes(const Graph& graph) {
    std::set<std::string> names;
    std::vector<std::function<Probe()>> probes;
    for (const Node& node : graph.nodes()) {
        if (std::holds_alternative<Elsewhere>(node.op)) continue;
        const auto addOnce = [&](const std::string& name, const std::function<void(Maker&, Probe&)>& fill) {
            if (!names.insert(name).second) return;
            probes.emplace_back([&graph, &node, name, fill] {
                Probe probe = {name};
                Maker maker(graph, node, probe);
                fill(maker, probe);
                return probe;
            });
        };
        addOnce(std::visit(Namer{graph, node.width}, node.op),
                [&node](Maker& maker, Probe&) { std::visit(maker, node.op); });

        if (const auto* op = std::get_if<Experts>(&node.op)) {
            addOnce(fmt::format("experts' second step {}", op->down.weight.type->name),
                    [op](Maker& maker, Probe&) { maker.secondStep(*op); });
        }

        const auto* op = std::get_if<MatMul>(&node.op);
        if (!op || node.width < fewestTallRows) continue;
        const int rows = std::min(node.width, mostTallRows);
        addOnce(fmt::format("{}, {} rows", productName(*op), rows), [op, rows](Maker& maker, Probe& probe) {
            probe.batches = {tallBatch};
            maker.product(*op, rows, tallColumns);
        });
    }
    return probes;
}

}  // namespace qs::runtime
