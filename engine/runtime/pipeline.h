#pragma once

#include "runtime/placement.h"

namespace qs::runtime {

/// A placement's stages, loaded, and run one after another.
class Pipeline {
public:
    Pipeline(std::vector<Stage> stages, const graph::Loading& loading);

    /// As graph::Executor::run().
    std::span<float> run(graph::Batch batch, const std::stop_token& stop);
    Footprints allocated() const;

private:
    struct Loaded {
        Site site;
        bool onlyOutputs;
        std::unique_ptr<graph::Executor> executor;
    };

    std::vector<Loaded> stages_;
    std::vector<graph::BatchToken> outputs_;
};

}  // namespace qs::runtime
