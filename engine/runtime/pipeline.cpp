#include "runtime/pipeline.h"

#include <algorithm>

namespace qs::runtime {

Pipeline::Pipeline(std::vector<Stage> stages, const graph::Loading& loading) {
    for (Stage& stage : stages) {
        stages_.push_back({stage.site, stage.onlyOutputs,
                           stage.backend->load(std::move(stage.graph), stage.plan, loading)});
    }
}

std::span<float> Pipeline::run(graph::Batch batch, const std::stop_token& stop) {
    std::span<float> rows;
    for (const Loaded& stage : stages_) {
        if (stage.onlyOutputs) {
            outputs_.clear();
            std::copy_if(batch.tokens.begin(), batch.tokens.end(), std::back_inserter(outputs_),
                         [](const graph::BatchToken& token) { return token.output; });
            batch.tokens = outputs_;
        }
        batch.hidden = rows = stage.executor->run(batch, stop);
    }
    return rows;
}

Footprints Pipeline::allocated() const {
    Footprints footprints;
    for (const Loaded& stage : stages_) {
        (stage.site == Site::Cpu ? footprints.cpu : footprints.gpu) = stage.executor->allocated();
    }
    return footprints;
}

}  // namespace qs::runtime
