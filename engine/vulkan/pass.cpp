#include "vulkan/pass.h"

#include <algorithm>
#include <utility>

#include "vulkan/attention.h"
#include "vulkan/matmul.h"
#include "vulkan/row_ops.h"

namespace qs::vulkan {
namespace {

using namespace graph;

class Pass {
public:
    Pass(Commands& commands, const Graph& graph, const Limits& limits, const Residence& residence,
         const BatchShape& batch)
        : commands_(commands),
          graph_(graph),
          limits_(limits),
          residence_(residence),
          layout_(residence.layout),
          batch_(batch),
          entries_(residence.workspace[layout_.entries].part(0, batch.tokens * sizeof(TokenEntry))),
          products_(commands, residence.workspace[layout_.codebooks],
                    residence.workspace[layout_.matMulScratch]) {}

    void record() {
        commands_.copy(residence_.onHost(layout_.hostEntries).part(0, entries_.size), entries_);
        const auto& nodes = graph_.nodes();
        for (node_ = 0; node_ < std::ssize(nodes); ++node_) {
            if (rowsOf(node_) > 0) std::visit([this](const auto& op) { add(op); }, nodes[node_].op);
        }
        const Slice result = value(node_ - 1);
        if (result.size > 0) commands_.copy(result, residence_.onHost(layout_.hostResult));
    }

private:
    int rowsOf(Value node) const {
        return graph_.nodes()[node].rows == Rows::Tokens ? batch_.tokens : batch_.outputs;
    }
    Slice value(Value node) const {
        return residence_.value(node, sizeof(float) * rowsOf(node) * graph_.width(node));
    }
    Slice vector(size_t slot) const { return residence_.weights[layout_.vectors[node_][slot]]; }
    RowCall rowCall(const Slice& input) const {
        return {rowsOf(node_), graph_.width(node_), input, value(node_)};
    }

    void add(const HiddenInput&) {
        commands_.copy(residence_.onHost(layout_.hostHidden).part(0, value(node_).size), value(node_));
    }

    void add(const Embed& op) {
        const Matrix& table = layout_.matrices.at(op.table.name);
        for (int row = 0; row < op.table.rows; row += table.rowsPerPiece) {
            const int rows = table.rowsFrom(row);
            products_.embed(op.table, row, rows, residence_.weights[table.spotOf(row, rows)], entries_,
                            batch_.tokens, value(node_));
        }
    }

    void add(const MatMul& op) {
        const Matrix& linear = layout_.matrices.at(op.linear.weight.name);
        const Matrix* gate = op.gate ? &layout_.matrices.at(op.gate->weight.name) : nullptr;
        const int tokens = rowsOf(node_);
        const int mostRows = rowsPerSubmission(op, tokens, commands_.features());
        for (int row = 0, rows = 0; row < op.linear.weight.rows; row += rows) {
            rows = std::min({mostRows, linear.rowsFrom(row), gate ? gate->rowsFrom(row) : mostRows});
            products_.multiply({op, tokens, row, rows, residence_.weights[linear.spotOf(row, rows)],
                                gate ? residence_.weights[gate->spotOf(row, rows)] : Slice(),
                                std::exchange(lastInput_, op.input) == op.input, value(op.input), vector(0),
                                vector(1), op.residual ? value(*op.residual) : Slice(), value(node_)});
        }
    }

    void add(const RmsNorm& op) { recordRmsNorm(commands_, op, rowCall(value(op.input)), vector(0)); }
    void add(const RopeAngles& op) { recordRopeAngles(commands_, op, rowCall(entries_), vector(0)); }
    void add(const Rope& op) {
        recordRope(commands_, op, rowCall(value(op.input)), value(op.angles), graph_.width(op.angles) / 2,
                   vector(0));
    }
    void add(const SelectOutputs& op) { recordSelect(commands_, rowCall(value(op.input)), entries_); }

    void add(const Attention& op) {
        recordAttention(commands_, {op, limits_, batch_, entries_, value(op.queries), value(op.keys),
                                    value(op.values), residence_.cache(node_),
                                    residence_.workspace[layout_.attentionScratch], value(node_)});
    }

    Commands& commands_;
    const Graph& graph_;
    const Limits& limits_;
    const Residence& residence_;
    const Layout& layout_;
    BatchShape batch_;
    Slice entries_;
    MatMulRecorder products_;
    Value node_ = 0;
    Value lastInput_ = -1;
};

}  // namespace

int rowsPerSubmission(const MatMul& op, int tokens, const Features& features) {
    constexpr int wholeTiles = 256;
    const double perRow = static_cast<double>(tokens) * op.linear.weight.columns * (op.gate ? 2 : 1);
    return static_cast<int>(std::clamp(features.submissionWork / perRow / wholeTiles, 1.0, 1e6)) * wholeTiles;
}

void recordPass(Commands& commands, const Graph& graph, const Limits& limits, const Residence& residence,
                const BatchShape& batch) {
    Pass(commands, graph, limits, residence, batch).record();
}

}  // namespace qs::vulkan
