#include "vulkan/layout.h"

#include <numeric>

#include "base/arithmetic.h"
#include "base/units.h"
#include "graph/plan.h"
#include "vulkan/attention.h"
#include "vulkan/matmul.h"
#include "vulkan/uploader.h"

namespace qs::vulkan {
namespace {

using namespace graph;

Matrix placeMatrix(const Weight& weight, uint64_t maxBufferBytes, Arena& arena) {
    Matrix matrix{weight, packedRowBytes(weight)};
    const uint64_t fitting = maxBufferBytes / alignment * alignment / matrix.rowBytes;
    matrix.rowsPerPiece = static_cast<int>(std::clamp<uint64_t>(fitting, 1, weight.rows));
    for (int row = 0; row < weight.rows; row += matrix.rowsPerPiece) {
        matrix.pieces.push_back(arena.take(matrix.rowsFrom(row) * matrix.rowBytes));
    }
    return matrix;
}

std::vector<const Weight*> matricesOf(const Node& node) {
    if (const auto* op = std::get_if<Embed>(&node.op)) return {&op->table};
    const auto* op = std::get_if<MatMul>(&node.op);
    if (!op) return {};
    return op->gate ? std::vector{&op->linear.weight, &op->gate->weight} : std::vector{&op->linear.weight};
}

uint64_t bytesOf(const Node& node, const Limits& limits) {
    return sizeof(float) * limits.rowsOf(node) * node.width;
}

uint64_t mostHostInputs(const Graph& graph, const Limits& limits) {
    uint64_t most = 0;
    for (const Node& node : graph.nodes()) {
        uint64_t bytes = 0;
        for (const Value input : node.inputs) bytes += bytesOf(graph.nodes()[input], limits);
        if (staysOnHost(node)) most = std::max(most, bytes);
    }
    return most;
}

}  // namespace

Spot Arena::take(uint64_t bytes) {
    if (bytes == 0) return {};
    const uint64_t room = roundUp(bytes, alignment);
    if (room > maxBufferBytes_) {
        throw Error(
            "The GPU would need {} in one piece, but takes at most {}. Choose a shorter context or a smaller "
            "batch.",
            formatBytes(room), formatBytes(maxBufferBytes_));
    }
    if (sizes_.empty() || sizes_.back() + room > maxBufferBytes_) sizes_.push_back(0);
    const Spot spot = {sizes_.size() - 1, sizes_.back(), bytes};
    sizes_.back() += room;
    return spot;
}

uint64_t Arena::bytes() const {
    return std::reduce(sizes_.begin(), sizes_.end());
}

Spot Matrix::spotOf(int row, int rows) const {
    const Spot& piece = pieces[row / rowsPerPiece];
    return {piece.buffer, piece.offset + row % rowsPerPiece * rowBytes, rows * rowBytes};
}

bool staysOnHost(const Node& node) {
    return std::holds_alternative<HiddenInput>(node.op) || std::holds_alternative<Embed>(node.op) ||
           std::holds_alternative<Attention>(node.op);
}

Layout::Layout(const Graph& graph, const Limits& limits, const Features& features, Weights kept)
    : weights(features.maxBufferBytes), workspace(features.maxBufferBytes) {
    const bool streamed = kept == Weights::Streamed;
    size_t forProducts = 0;
    size_t forAttention = 0;
    for (const Node& node : graph.nodes()) {
        for (const Weight* weight : matricesOf(node)) {
            if (streamed || matrices.contains(weight->name)) continue;
            matrices.emplace(weight->name, placeMatrix(*weight, features.maxBufferBytes, weights));
        }
        if (const auto* op = std::get_if<RopeAngles>(&node.op)) {
            vectors.push_back({weights.take(op->frequencies.size() * sizeof(uint64_t))});
        } else {
            const auto place = [&](const Weight* vector) {
                return weights.take(vector ? vector->columns * sizeof(float) : 0);
            };
            const auto [first, second] = vectorsOf(node);
            vectors.push_back({place(first), place(second)});
        }
        if (const auto* op = std::get_if<MatMul>(&node.op)) {
            forProducts = std::max(forProducts, matMulScratchBytes(*op, limits.rowsOf(node), features));
        }
        if (const auto* op = std::get_if<Attention>(&node.op); op && !streamed) {
            forAttention = std::max(forAttention, attentionScratchBytes(*op, limits, features));
        }
    }
    codebooks = workspace.take(codebookBytes().size());
    entries = workspace.take(limits.batch * sizeof(TokenEntry));
    matMulScratch = workspace.take(forProducts);
    attentionScratch = workspace.take(forAttention);
    for (Spot& rows : streamedRows) rows = workspace.take(streamed ? chunkBytes : 0);

    Arena host(UINT64_MAX);
    const Node& first = graph.nodes().front();
    if (streamed) {
        host.take(stagingBytes);
    } else {
        hostEntries = host.take(entries.size);
        hostHidden = host.take(std::holds_alternative<HiddenInput>(first.op) ? bytesOf(first, limits) : 0);
    }
    hostResult = host.take(
        std::max(bytesOf(graph.nodes().back(), limits), streamed ? mostHostInputs(graph, limits) : 0));
    hostBytes = std::max(host.bytes(), stagingBytes);
}

}  // namespace qs::vulkan
