#include "runtime/pipeline.h"

#include <algorithm>

namespace qs::runtime {

Pipeline::Pipeline(const std::vector<Stage>& stages, const graph::Loading& given) {
    for (const Stage& stage : stages) {
        auto helper = stage.helper
                          ? stage.helper->backend->load(stage.helper->graph, stage.helper->plan, given)
                          : nullptr;
        graph::Loading loading = given;
        loading.helper = dynamic_cast<graph::HostExecutor*>(helper.get());
        Loaded& loaded = stages_.emplace_back(Loaded{stage.site, stage.onlyOutputs, std::move(helper),
                                                     stage.backend->load(stage.graph, stage.plan, loading)});
        if (!stage.streaming) continue;
        loaded.streamer =
            std::make_unique<vulkan::Streamer>(stage.streaming->device, stage.graph, stage.plan,
                                               dynamic_cast<graph::HostExecutor&>(*loaded.executor));
        streamsFrom_ = smallestToStream(*loaded.streamer, *stage.streaming, stage.graph, stage.plan.limits,
                                        loading.progress);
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
        const bool streams = stage.streamer && streamsFrom_ && std::ssize(batch.tokens) >= *streamsFrom_;
        batch.hidden = rows = streams ? stage.streamer->run(batch, stop) : stage.executor->run(batch, stop);
    }
    return rows;
}

std::vector<graph::Executor*> Pipeline::executors() const {
    std::vector<graph::Executor*> all;
    for (const Loaded& stage : stages_) {
        all.push_back(stage.executor.get());
        if (stage.helper) all.push_back(stage.helper.get());
    }
    return all;
}

size_t Pipeline::cacheBytes(graph::CachePart part) const {
    size_t bytes = 0;
    for (const graph::Executor* executor : executors()) bytes += executor->cacheBytes(part);
    return bytes;
}

void Pipeline::copyCache(graph::CacheCopy way, graph::CachePart part, uint8_t* memory) {
    for (graph::Executor* executor : executors()) {
        executor->copyCache(way, part, memory);
        memory += executor->cacheBytes(part);
    }
}

Footprints Pipeline::allocated() const {
    Footprints footprints;
    for (const Loaded& stage : stages_) {
        (stage.site == Site::Cpu ? footprints.cpu : footprints.gpu) = stage.executor->allocated();
        if (stage.helper) footprints.helper = stage.helper->allocated();
        if (stage.streamer) footprints.stream = stage.streamer->allocated();
    }
    return footprints;
}

}  // namespace qs::runtime
