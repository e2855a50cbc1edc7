#include "vulkan/layout.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "base/units.h"
#include "graph/caches.h"
#include "graph/plan.h"
#include "vulkan/attention.h"
#include "vulkan/experts.h"
#include "vulkan/matmul.h"
#include "vulkan/uploader.h"

namespace qs::vulkan {
namespace {

using namespace graph;

Matrix placeMatrix(const Weight& weight, int rowsTogether, uint64_t maxBufferBytes, Arena& arena) {
    Matrix matrix{weight, packedRowBytes(weight)};
    const uint64_t fitting = maxBufferBytes / alignment * alignment / matrix.rowBytes;
    matrix.rowsPerPiece = static_cast<int>(
        std::clamp<uint64_t>(fitting / rowsTogether * rowsTogether, rowsTogether, weight.rows));
    for (int row = 0; row < weight.rows; row += matrix.rowsPerPiece) {
        matrix.pieces.push_back(arena.take(matrix.rowsFrom(row) * matrix.rowBytes));
    }
    return matrix;
}

std::vector<const Weight*> matricesOf(const Node& node) {
    if (const auto* op = std::get_if<Embed>(&node.op)) return {&op->table};
    if (const auto* op = std::get_if<Experts>(&node.op))
        return {&op->up.weight, &op->gate.weight, &op->down.weight};
    const auto* op = std::get_if<MatMul>(&node.op);
    if (!op) return {};
    return op->gate ? std::vector{&op->linear.weight, &op->gate->weight} : std::vector{&op->linear.weight};
}

uint64_t bytesOf(const Node& node, const Limits& limits) {
    return sizeof(float) * limits.rowsOf(node) * node.width;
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
           std::holds_alternative<Attention>(node.op) || std::holds_alternative<Experts>(node.op) ||
           keptFloats(node, 1) > 0;
}

Layout::Layout(const Graph& graph, const Limits& limits, const Features& features, Weights kept)
    : weights(features.maxBufferBytes), workspace(features.maxBufferBytes) {
    const bool streamed = kept == Weights::Streamed;
    size_t forProducts = 0;
    size_t forOps = 0;
    const Node& first = graph.nodes().front();
    uint64_t fromHost = std::holds_alternative<HiddenInput>(first.op) ? bytesOf(first, limits) : 0;
    uint64_t toHost = bytesOf(graph.nodes().back(), limits);
    for (const Node& node : graph.nodes()) {
        auto& spots = vectors.emplace_back();
        if (streamed ? staysOnHost(node) : std::holds_alternative<Elsewhere>(node.op)) {
            uint64_t inputs = 0;
            for (const Value input : node.inputs) inputs += bytesOf(graph.nodes()[input], limits);
            toHost = std::max(toHost, inputs);
            fromHost = std::max(fromHost, bytesOf(node, limits));
            continue;
        }
        const auto* experts = std::get_if<Experts>(&node.op);
        for (const Weight* weight : matricesOf(node)) {
            const std::pair key = {weight->name, weight->firstRow};
            if (streamed || matrices.contains(key)) continue;
            matrices.emplace(key, placeMatrix(*weight, experts ? weight->rows / experts->count : 1,
                                              features.maxBufferBytes, weights));
        }
        if (const auto* op = std::get_if<RopeAngles>(&node.op)) {
            spots[0] = weights.take(op->frequencies.size() * sizeof(uint64_t));
        } else {
            std::ranges::transform(vectorsOf(node), spots.begin(), [&](const Weight* vector) {
                return weights.take(vector ? vector->elements() * sizeof(float) : 0);
            });
        }
        if (const auto* op = std::get_if<MatMul>(&node.op))
            forProducts =
                std::max(forProducts, matMulScratchBytes(*op, limits.rowsOf(node) * op->heads, features));
        if (const auto* op = std::get_if<Attention>(&node.op))
            forOps = std::max(forOps, attentionScratchBytes(*op, limits, features));
        if (experts) {
            const ExpertsRoom room =
                expertsRoom(*experts, graph.width(experts->route) / 2, limits.rowsOf(node));
            forProducts = std::max(forProducts, room.forProducts);
            forOps = std::max(forOps, room.own());
        }
    }
    codebooks = workspace.take(codebookBytes().size());
    entries = workspace.take((limits.batch + limits.outputs) * sizeof(TokenEntry));
    matMulScratch = workspace.take(forProducts);
    opScratch = workspace.take(forOps);
    for (Spot& rows : streamedRows) rows = workspace.take(streamed ? chunkBytes : 0);

    Arena host(UINT64_MAX);
    if (streamed) {
        host.take(stagingBytes);
    } else {
        hostEntries = host.take(entries.size);
        hostHidden = host.take(fromHost);
    }
    hostResult = host.take(toHost);
    hostBytes = std::max(host.bytes(), stagingBytes);
}

}  // namespace qs::vulkan
