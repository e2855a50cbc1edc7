#pragma once

#include "compare/scoring.h"
#include "cpu/cpu_backend.h"
#include "runtime/placement.h"

namespace qs::quantize {

/// Takes chunks of tokens through a model on the CPU, for a watcher to see. Many chunks go through one layer
/// before any goes on, so only that layer's weights need be in RAM. No logits are computed.
class CalibrationRun {
public:
    /// `options.length` is that of each chunk.
    CalibrationRun(const runtime::Model& model, const runtime::ContextOptions& options,
                   cpu::InputWatcher& watcher, const Progress& progress);

    int threads() const { return placement_.threads; }
    /// Holds the hidden states of as many chunks as fit in `stateBytes`, and of one at least.
    void read(compare::Passages chunks, uint64_t stateBytes);

private:
    struct Chunk {
        std::span<const int32_t> tokens;
        std::vector<float> hidden = {};  ///< A row for each token, after the last stage that it went through.
    };

    /// A graph, and the value of it that goes on to the next.
    struct Stage {
        graph::Graph graph;
        graph::Value result;
    };

    Stage stageAt(int index) const;
    void pass(Stage stage, std::span<Chunk> chunks);

    const runtime::Model& model_;
    const Progress& progress_;
    runtime::Placement placement_;
    runtime::MappedWeights weights_;
    cpu::CpuBackend backend_;
    int layers_;
    int stages_;  ///< The layers, the output, and then the prediction layer if there is one.
    uint64_t tokens_ = 0;
    uint64_t tokenStagesDone_ = 0;
};

}  // namespace qs::quantize
