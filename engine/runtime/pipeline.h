#pragma once

#include "runtime/placement.h"

namespace qs::runtime {

/// A placement's stages, loaded, and run one after another.
class Pipeline {
public:
    Pipeline(const std::vector<Stage>& stages, const graph::Loading& loading);

    /// These three are as in graph::Executor.
    std::span<float> run(graph::Batch batch, const std::stop_token& stop);
    size_t cacheBytes(graph::CachePart part) const;
    void copyCache(graph::CacheCopy way, graph::CachePart part, uint8_t* memory);
    Footprints allocated() const;
    /// The smallest batch for which the CPU's layers are streamed through the GPU, if any is.
    std::optional<int> streamsFrom() const { return streamsFrom_; }

private:
    struct Loaded {
        Site site;
        bool onlyOutputs;
        std::unique_ptr<graph::Executor> helper;
        std::unique_ptr<graph::Executor> executor;
        std::unique_ptr<vulkan::Streamer> streamer = {};
    };

    std::vector<graph::Executor*> executors() const;

    std::vector<Loaded> stages_;
    std::vector<graph::BatchToken> outputs_;
    std::optional<int> streamsFrom_;
};

}  // namespace qs::runtime
