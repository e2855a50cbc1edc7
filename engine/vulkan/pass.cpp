#include "vulkan/pass.h"

#include <algorithm>
#include <utility>

#include "vulkan/attention.h"
#include "vulkan/experts.h"
#include "vulkan/uploader.h"

namespace qs::vulkan {

using namespace graph;

namespace {

int rowsPerSubmission(const MatMul& op, int tokens, const Features& features) {
    constexpr int wholeTiles = 256;
    const double perRow = static_cast<double>(tokens) * op.linear.weight.columns * (op.gate ? 2 : 1);
    return static_cast<int>(std::clamp(features.submissionWork / perRow / wholeTiles, 1.0, 1e6)) * wholeTiles;
}

}  // namespace

Pass::Pass(Commands& commands, const Graph& graph, const Limits& limits, const Residence& residence,
           const BatchShape& batch, Uploader* stream)
    : commands_(commands),
      graph_(graph),
      limits_(limits),
      residence_(residence),
      layout_(residence.layout),
      batch_(batch),
      stream_(stream),
      products_(commands, residence.workspace[layout_.codebooks],
                residence.workspace[layout_.matMulScratch]) {}

void Pass::recordStretch(Value first, Value end) {
    if (first == 0) {
        commands_.copy(residence_.onHost(layout_.hostEntries).part(0, entries().size), entries());
    } else {
        record(first - 1);
    }
    for (Value node = first; node < end; ++node) {
        if (batch_.timed) commands_.stamp();
        record(node);
    }
    if (batch_.timed) commands_.stamp();
    Slice room = residence_.onHost(layout_.hostResult);
    for (const Value wanted :
         end < std::ssize(graph_.nodes()) ? graph_.nodes()[end].inputs : std::vector{end - 1}) {
        if (rowsOf(wanted) > 0) commands_.copy(value(wanted), room);
        room = room.from(value(wanted).size);
    }
}

void Pass::record(Value node) {
    node_ = node;
    if (rowsOf(node) > 0) std::visit([this](const auto& op) { add(op); }, graph_.nodes()[node].op);
}

Slice Pass::entries() const {
    return residence_.workspace[layout_.entries].part(0,
                                                      (batch_.tokens + batch_.outputs) * sizeof(TokenEntry));
}

Slice Pass::value(std::optional<Value> node) const {
    return node ? residence_.value(*node, sizeof(float) * rowsOf(*node) * graph_.width(*node)) : Slice();
}

int Pass::rowsOf(Value node) const {
    return graph_.nodes()[node].rows == Rows::Tokens ? batch_.tokens : batch_.outputs;
}

Slice Pass::ownEntries() const {
    return entries().from(graph_.nodes()[node_].rows == Rows::Outputs ? batch_.tokens * sizeof(TokenEntry)
                                                                      : 0);
}

Slice Pass::vector(size_t slot) const {
    return residence_.weights[layout_.vectors[node_][slot]];
}

RowCall Pass::rowCall(const Slice& input) const {
    return {rowsOf(node_), graph_.width(node_), input, value(node_)};
}

RecurrentCall Pass::recurrentCall() const {
    RecurrentCall call = {batch_.tokens,           entries(),   {}, {vector(0), vector(1)},
                          residence_.cache(node_), value(node_)};
    std::ranges::transform(graph_.nodes()[node_].inputs, call.inputs.begin(),
                           [&](Value input) { return value(input); });
    return call;
}

int Pass::rowsAtHand(const Weight& weight, int row) const {
    if (stream_) return std::min(Uploader::rowsPerChunk(weight), weight.rows - row);
    return layout_.matrixOf(weight).rowsFrom(row);
}

Slice Pass::fetch(const Weight& weight, int row, int rows, size_t slot) const {
    if (!stream_) return residence_.weights[layout_.matrixOf(weight).spotOf(row, rows)];
    const Slice place =
        residence_.workspace[layout_.streamedRows[slot]].part(0, rows * packedRowBytes(weight));
    stream_->uploadRows(weight, row, rows, place);
    return place;
}

void Pass::add(const HiddenInput&) {
    commands_.copy(residence_.onHost(layout_.hostHidden).part(0, value(node_).size), value(node_));
}

void Pass::add(const Elsewhere&) {
    add(HiddenInput{});
}

void Pass::add(const Embed& op) {
    for (int row = 0, rows = 0; row < op.table.rows; row += rows) {
        rows = rowsAtHand(op.table, row);
        products_.embed(op.table, row, rows, fetch(op.table, row, rows, 0), entries(), batch_.tokens,
                        value(node_));
    }
}

void Pass::add(const RmsNorm& op) {
    recordRmsNorm(commands_, op, rowCall(value(op.input)), vector(0), value(op.residual));
}

void Pass::add(const Combine& op) {
    recordCombine(commands_, op, rowCall(value(op.input)), value(op.gate), vector(0), value(op.residual));
}

void Pass::add(const Clip& op) {
    recordClip(commands_, op, rowCall(value(op.input)), vector(0), ownEntries());
}

void Pass::add(const Fold& op) {
    recordFold(commands_, op, rowCall(value(op.input)));
}

void Pass::add(const Dots& op) {
    recordDots(commands_, op, rowCall(value(op.left)), value(op.right));
}

void Pass::add(const Softmax& op) {
    recordSoftmax(commands_, op, rowCall(value(op.input)));
}

void Pass::add(const Columns& op) {
    recordColumns(commands_, op, rowCall(value(op.input)));
}

void Pass::add(const Join& op) {
    recordJoin(commands_, rowCall(value(op.left)), graph_.width(op.left), value(op.right));
}

void Pass::add(const MatMul& op) {
    const Weight& linear = op.linear.weight;
    const int tokens = rowsOf(node_) * op.heads;
    for (int row = 0, rows = 0; row < linear.rows; row += rows) {
        rows = std::min(rowsPerSubmission(op, tokens, commands_.features()), rowsAtHand(linear, row));
        if (op.gate) rows = std::min(rows, rowsAtHand(op.gate->weight, row));
        products_.multiply({op, tokens, row, rows, fetch(linear, row, rows, 0),
                            op.gate ? fetch(op.gate->weight, row, rows, 1) : Slice(),
                            std::exchange(lastInput_, op.heads == 1 ? op.input : -1) == op.input,
                            value(op.input), vector(0), vector(1), value(op.residual), value(node_)});
    }
}

void Pass::add(const Route& op) {
    recordRoute(commands_, op, rowCall(value(op.scores)), graph_.width(op.scores), vector(0), vector(1));
}

void Pass::add(const Experts& op) {
    lastInput_ = -1;
    recordExperts(commands_, products_,
                  {op,
                   residence_,
                   graph_.width(op.route) / 2,
                   rowsOf(node_),
                   value(op.input),
                   value(op.route),
                   {vector(0), vector(1), vector(2)},
                   value(op.residual),
                   value(node_)});
}

void Pass::add(const RopeAngles& op) {
    recordRopeAngles(commands_, op, rowCall(entries()), vector(0));
}

void Pass::add(const Rope& op) {
    recordRope(commands_, op, rowCall(value(op.input)), value(op.angles), graph_.width(op.angles) / 2,
               vector(0));
}

void Pass::add(const Attention& op) {
    BatchShape batch = batch_;
    batch.tokens = rowsOf(node_);
    if (graph_.nodes()[node_].rows == Rows::Outputs) batch.oneRun = batch.outputsInOneRun;
    const auto unlessShared = [&](Value given) { return op.cacheOwner ? Slice() : value(given); };
    recordAttention(
        commands_,
        {op, limits_, batch, ownEntries(), value(op.queries), unlessShared(op.keys), unlessShared(op.values),
         residence_.cache(op.cacheOwner.value_or(node_)), residence_.workspace[layout_.opScratch],
         value(node_), op.tokenSinks ? value(op.tokenSinks) : vector(0), value(op.biases), value(op.mask)});
}

void Pass::add(const Convolution& op) {
    recordConvolution(commands_, op, op.tokenTaps ? graph_.width(*op.tokenTaps) / op.taps.columns : 0,
                      recurrentCall());
}

void Pass::add(const DeltaRule& op) {
    recordDeltaRule(commands_, op, graph_.width(op.queriesAndKeys) / (2 * op.headSize), recurrentCall());
}

void Pass::add(const SelectOutputs& op) {
    recordSelect(commands_, rowCall(value(op.input)), entries());
}

void Pass::add(const NgramEmbed&) {
    throw std::logic_error("An n-gram table was placed on the GPU");
}

void Pass::add(const PickBlocks&) {
    throw std::logic_error("Picking blocks was placed on the GPU");
}

}  // namespace qs::vulkan
