#pragma once

#include "vulkan/batch.h"
#include "vulkan/commands.h"
#include "vulkan/matmul.h"
#include "vulkan/recurrence.h"
#include "vulkan/residence.h"
#include "vulkan/row_ops.h"

namespace qs::vulkan {

class Uploader;

/// Records a graph's nodes for batches of one shape.
class Pass {
public:
    /// With a `stream`, matrices are sent through it as they are needed.
    Pass(Commands& commands, const graph::Graph& graph, const graph::Limits& limits,
         const Residence& residence, const BatchShape& batch, Uploader* stream = nullptr);

    /// From `first` to before `end`, which is Elsewhere or the graph's end. It starts from the batch in the
    /// residence's host memory, or the result of the node before, and leaves there the inputs of `end` or the
    /// graph's result.
    void recordStretch(graph::Value first, graph::Value end);
    void record(graph::Value node);

    Slice entries() const;
    Slice value(std::optional<graph::Value> node) const;

private:
    int rowsOf(graph::Value node) const;
    /// Those of the current node's rows.
    Slice ownEntries() const;
    Slice vector(size_t slot) const;
    RowCall rowCall(const Slice& input) const;
    RecurrentCall recurrentCall() const;
    /// How many of a weight's rows, from `row` on, can be in one place; and that place.
    int rowsAtHand(const graph::Weight& weight, int row) const;
    Slice fetch(const graph::Weight& weight, int row, int rows, size_t slot) const;

    void add(const graph::HiddenInput& op);
    void add(const graph::Elsewhere& op);
    void add(const graph::Embed& op);
    void add(const graph::RmsNorm& op);
    void add(const graph::Clip& op);
    void add(const graph::Combine& op);
    void add(const graph::Fold& op);
    void add(const graph::Dots& op);
    void add(const graph::Softmax& op);
    void add(const graph::Columns& op);
    void add(const graph::Join& op);
    void add(const graph::MatMul& op);
    void add(const graph::Route& op);
    void add(const graph::Experts& op);
    void add(const graph::RopeAngles& op);
    void add(const graph::Rope& op);
    void add(const graph::Attention& op);
    void add(const graph::Convolution& op);
    void add(const graph::DeltaRule& op);
    void add(const graph::SelectOutputs& op);
    [[noreturn]] static void add(const graph::NgramEmbed& op);
    [[noreturn]] static void add(const graph::PickBlocks& op);

    Commands& commands_;
    const graph::Graph& graph_;
    const graph::Limits& limits_;
    const Residence& residence_;
    const Layout& layout_;
    BatchShape batch_;
    Uploader* stream_;
    MatMulRecorder products_;
    graph::Value node_ = 0;
    graph::Value lastInput_ = -1;
};

}  // namespace qs::vulkan
