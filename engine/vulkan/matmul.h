#pragma once

#include "graph/backend.h"
#include "vulkan/matmul_shapes.h"

namespace qs::vulkan {

bool hasFormat(const quant::TypeInfo& type);

/// A weight's rows lie on the device one after another, each packed by itself into a multiple of 16 bytes.
size_t packedRowBytes(const graph::Weight& weight);
void packRows(const graph::Weight& weight, int firstRow, int rows, uint8_t* packed);

/// What shaders look up, for all formats. Its size is a multiple of 16.
const std::vector<uint8_t>& codebookBytes();

/// Enough for any batch of up to `tokens`.
size_t matMulScratchBytes(const graph::MatMul& op, int tokens, const Features& features);

/// Some rows of a product. The slices from `input` on are whole, however few the rows are.
struct MatMulPart {
    const graph::MatMul& op;
    int tokens;
    int firstRow;
    int rows;
    Slice weights;  ///< Just those rows, packed.
    Slice gateWeights;
    /// Whether the part recorded before this one had the same input, with the same contents.
    bool sameInput;
    Slice input;
    Slice bias;  ///< Floats, as is the gate's.
    Slice gateBias;
    Slice residual;
    Slice out;
    /// For experts. The op's rows are then one expert's, and `tokens` are the input's rows.
    const Routing* routing = nullptr;
};

/// Records the products of one pass. Nothing else uses its scratch memory.
class MatMulRecorder {
public:
    MatMulRecorder(Recorder& recorder, const Slice& codebooks, const Slice& scratch)
        : recorder_(recorder), codebooks_(codebooks), scratch_(scratch) {}

    void multiply(const MatMulPart& part);
    /// Decodes a row for each token that lies within these rows of the table. `entries` holds TokenEntry.
    void embed(const graph::Weight& table, int firstRow, int rows, const Slice& weights, const Slice& entries,
               int tokens, const Slice& out);

private:
    /// One kernel's product. A gate of another type is in the result already.
    void record(const MatMulPart& part);

    Recorder& recorder_;
    Slice codebooks_;
    Slice scratch_;
    InputForm inScratch_ = InputForm::Floats;  ///< Of the current input.
};

}  // namespace qs::vulkan
