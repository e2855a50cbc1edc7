#include "runtime/context.h"

#include <algorithm>
#include <utility>

#include "runtime/fallback.h"

namespace qs::runtime {

Context::Context(std::shared_ptr<const Model> model, const ContextOptions& options, models::LayerRange range,
                 const cpu::KernelSet& kernels, const Progress& progress)
    : model_(Model::adapted(std::move(model), options.adapters)) {
    loadWithFallback(model_, options, range, progress, [&](const Setup& decided) {
        setup_ = decided;
        load(place(*model_, setup_.options, setup_.device, range, kernels), progress);
    });
}

void Context::load(Placement placement, const Progress& progress) {
    const MappedWeights& weights =
        weights_.emplace(model_->file(), std::move(placement.mapped), setup_.options.residency);
    const Pipeline& pipeline = pipeline_.emplace(
        placement.stages,
        graph::Loading{progress, [&](std::span<const uint8_t> bytes) { weights.release(bytes); }});
    // Reading a page maps its neighbours too, so some come back after their release.
    if (setup_.device) weights.releaseRest();
    weights.warm(progress);
    model_->throwIfChanged();

    const graph::Node& first = placement.stages.front().graph.nodes().front();
    hiddenWidth_ = std::holds_alternative<graph::HiddenInput>(first.op) ? first.width : 0;
    limits_ = placement.limits;
    timeline_ = {placement.recall, limits_.sequences, placement.checkpoints};
    setup_.options.threads = placement.threads;
    setup_.planned = placement.footprints;
    setup_.allocated = pipeline.allocated();
    setup_.streamsFrom = pipeline.streamsFrom();
    setup_.mappedBytes = placement.mappedBytes;
    setup_.gpuTensors = std::move(placement.gpuTensors);
}

std::span<float> Context::run(const graph::Batch& batch, const std::stop_token& stop) {
    validate(batch);
    if (stop.stop_requested()) throw Cancelled();
    trial_.reset();
    timeline_.begin(batch.tokens);
    // Half a pass would spoil recurrent state, and a few tokens are sooner finished than replayed from a
    // checkpoint.
    const bool finishes = hasRecurrentState() && batch.tokens.size() <= cpu::smallBatch;
    const std::span<float> rows = pipeline_->run(batch, finishes ? std::stop_token() : stop);
    model_->throwIfChanged();
    timeline_.complete();
    return rows;
}

std::span<float> Context::tryOut(std::span<const int32_t> tokens, int position, int guesses,
                                 const std::stop_token& stop) {
    checkpoint(position, Timeline::Occasion::Interval);
    std::optional<Trial> trial;
    if (guesses > 0 && hasRecurrentState()) {
        if (!trialCopy_) trialCopy_.emplace(pipeline_->cacheBytes({limits_.context, true})).preferHugePages();
        trial_.reset();
        pipeline_->copyCache(graph::CacheCopy::Out, {position, true}, trialCopy_->data());
        trial = {position, timeline_};
    }
    batch_.clear();
    for (int index = 0; index < std::ssize(tokens); ++index)
        batch_.push_back({tokens[index], 0, position + index, index + guesses + 1 >= std::ssize(tokens)});
    const std::span<float> rows = run({batch_}, stop);
    trial_ = std::move(trial);
    return rows;
}

int Context::rewind(int position) {
    if (timeline_.canGoOnFrom(position)) return position;
    if (const auto trial = std::exchange(trial_, {}); trial && trialCopy_ && trial->position <= position) {
        // A GPU may fail halfway.
        timeline_.returnTo(0, {});
        pipeline_->copyCache(graph::CacheCopy::In, {trial->position, true}, trialCopy_->data());
        timeline_ = trial->timeline;
        return trial->position;
    }
    return timeline_.returnTo(position, [&](const Timeline::Checkpoint& checkpoint) {
        pipeline_->copyCache(graph::CacheCopy::In, {checkpoint.track.end, true}, checkpoint.copy->data());
    });
}

void Context::checkpoint(int position, Timeline::Occasion occasion) {
    if (timeline_.wantsCheckpoint(position, occasion))
        timeline_.addCheckpoint(position, occasion, [&] { return copyOut({position, true}); });
}

std::shared_ptr<const Pages> Context::copyOut(graph::CachePart part) {
    const auto copy = std::make_shared<Pages>(pipeline_->cacheBytes(part));
    copy->preferHugePages();
    pipeline_->copyCache(graph::CacheCopy::Out, part, copy->data());
    return copy;
}

uint64_t Context::savedBytes(int positions) const {
    return positions > 0 ? pipeline_->cacheBytes({positions}) + timeline_.checkpointBytes() : 0;
}

Context::Saved Context::save(int positions) {
    return {positions, copyOut({positions}), timeline_};
}

void Context::restore(const Saved& saved) {
    trial_.reset();
    // A GPU may fail halfway.
    timeline_.returnTo(0, {});
    pipeline_->copyCache(graph::CacheCopy::In, {saved.positions}, saved.caches->data());
    timeline_ = saved.timeline;
}

std::span<float> Context::feed(std::span<const int32_t> tokens, int position, Outputs outputs,
                               const BatchDone& onBatch, const std::stop_token& stop,
                               const std::function<void(int)>& onAdvance) {
    if (position + tokens.size() > static_cast<size_t>(limits_.context)) {
        throw Error("{} tokens do not fit a context of {}. Choose a longer context.",
                    position + tokens.size(), limits_.context);
    }
    const int count = static_cast<int>(tokens.size());
    const int step = outputs == Outputs::All ? limits_.outputs : limits_.batch;
    std::span<float> rows;
    for (int done = 0; done < count;) {
        const int first = done;
        checkpoint(position + first, Timeline::Occasion::Interval);
        batch_.clear();
        for (const int end = std::min(count, done + step); done < end; ++done) {
            batch_.push_back({tokens[done], 0, position + done,
                              outputs == Outputs::All || (outputs == Outputs::Last && done + 1 == count)});
        }
        graph::Batch batch{.tokens = batch_, .onNode = timer_};
        if (onAdvance) {
            batch.onAdvance = [&, told = first](float share) mutable {
                const int reached = first + static_cast<int>(share * static_cast<float>(batch_.size()));
                if (reached > told) onAdvance(told = reached);
            };
        }
        rows = run(batch, stop);
        if (onBatch) onBatch(done, rows);
    }
    return rows;
}

void Context::validate(const graph::Batch& batch) const {
    const size_t hidden = batch.tokens.size() * hiddenWidth_;
    bool fits = std::ssize(batch.tokens) <= limits_.batch && batch.hidden.size() == hidden;
    int outputs = 0;
    for (const graph::BatchToken& token : batch.tokens) {
        model_->requireToken(token.token);
        outputs += token.output;
        fits &= token.position >= 0 && token.position < limits_.context && token.sequence >= 0 &&
                token.sequence < limits_.sequences;
    }
    if (!fits || outputs > limits_.outputs)
        throw Error("The batch does not fit the context that it was given to.");
}

}  // namespace qs::runtime
