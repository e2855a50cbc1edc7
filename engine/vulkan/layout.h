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

/// A weight's packed rows, in pieces that each fit a buffer.
struct Matrix {
    graph::Weight weight;
    uint64_t rowBytes = 0;
    int rowsPerPiece = 0;
    std::vector<Spot> pieces = {};

    /// How many rows from `row` on lie together, and where some of them are.
    int rowsFrom(int row) const { return std::min(rowsPerPiece - row % rowsPerPiece, weight.rows - row); }
    Spot spotOf(int row, int rows) const;
};

/// Where a graph's weights and working memory go. Planning adds it up and loading allocates it.
struct Layout {
    Layout(const graph::Graph& graph, const graph::Limits& limits, const Features& features);

    Arena weights;
    std::map<std::string, Matrix> matrices;
    /// Per node, its vectorsOf() as floats. RoPE's angles have their turns per position here.
    std::vector<std::array<Spot, 2>> vectors;

    Arena workspace;
    Spot codebooks;
    Spot entries;
    Spot matMulScratch;
    Spot attentionScratch;

    /// One buffer in RAM, through which weights are uploaded, and later each batch comes and goes.
    uint64_t hostBytes = 0;
    Spot hostEntries;
    Spot hostHidden;
    Spot hostResult;
};

/// Of the buffer that uploads go through.
constexpr uint64_t stagingBytes = 16 << 20;

}  // namespace qs::vulkan
