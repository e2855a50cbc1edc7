#pragma once

#include <array>
#include <map>

#include "graph/backend.h"
#include "vulkan/devices.h"

namespace qs::vulkan {

/// Bytes in one of an arena's buffers.
struct Spot {
    size_t buffer = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
};

/// Lays spots out one after another, in as many buffers as it takes.
class Arena {
public:
    explicit Arena(uint64_t maxBufferBytes) : maxBufferBytes_(maxBufferBytes) {}

    /// Throws if no buffer can be that large.
    Spot take(uint64_t bytes);
    const std::vector<uint64_t>& bufferSizes() const { return sizes_; }
    uint64_t bytes() const;

private:
    uint64_t maxBufferBytes_;
    std::vector<uint64_t> sizes_;
};

/// A weight's packed rows, in pieces that each fit a buffer and hold whole experts.
struct Matrix {
    graph::Weight weight;
    uint64_t rowBytes = 0;
    int rowsPerPiece = 0;
    std::vector<Spot> pieces = {};

    /// How many rows from `row` on lie together, and where some of them are.
    int rowsFrom(int row) const { return std::min(rowsPerPiece - row % rowsPerPiece, weight.rows - row); }
    Spot spotOf(int row, int rows) const;
};

/// Resident weights stay on the device. Streamed ones pass through it, and the host keeps the caches.
enum class Weights : uint8_t { Resident, Streamed };

/// While weights are streamed, these nodes stay with the host.
bool staysOnHost(const graph::Node& node);

/// Where a graph's weights and working memory go. Planning adds it up and loading allocates it.
struct Layout {
    Layout(const graph::Graph& graph, const graph::Limits& limits, const Features& features, Weights kept);

    /// Without the caches and the graph's values.
    graph::Footprint footprint() const { return {weights.bytes(), 0, workspace.bytes(), hostBytes}; }

    const Matrix& matrixOf(const graph::Weight& weight) const {
        return matrices.at({weight.name, weight.firstRow});
    }

    Arena weights;
    std::map<std::pair<std::string, int>, Matrix> matrices;
    /// Per node, its vectorsOf() as floats. RoPE's angles have their turns per position here.
    std::vector<std::array<Spot, 3>> vectors;

    Arena workspace;
    Spot codebooks;
    Spot entries;
    Spot matMulScratch;
    Spot opScratch;                    ///< For attention and experts.
    std::array<Spot, 2> streamedRows;  ///< Of a product, and of its gate.

    /// One buffer in RAM. Uploads go through its start, which resident weights leave free for the batches.
    uint64_t hostBytes = 0;
    Spot hostEntries;
    Spot hostHidden;  ///< And the results of the host's nodes.
    Spot hostResult;  ///< And the inputs of the host's nodes.
};

}  // namespace qs::vulkan
