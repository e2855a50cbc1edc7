#include "runtime/context.h"

#include <algorithm>

#include "base/error.h"
#include "base/system.h"
#include "base/units.h"
#include "cpu/cpu_backend.h"

namespace qs::runtime {
namespace {

constexpr int longestDefault = 8192;
constexpr int maxLength = 1 << 24;
constexpr int maxBatch = 1 << 16;
constexpr int maxThreads = 1024;
constexpr int maxSequences = 256;

int within(int value, int most, const std::string& name) {
    if (value < 1 || value > most) throw Error("The {} is {}; it must be from 1 to {}.", name, value, most);
    return value;
}

graph::Limits limitsFor(const Model& model, const ContextOptions& options) {
    graph::Limits limits;
    const int length = options.length != 0 ? options.length : defaultLength(model);
    limits.context = within(length, maxLength, message("context length"));
    limits.sequences = within(options.sequences, maxSequences, message("number of sequences"));
    limits.batch = std::min<int64_t>(within(options.batch, maxBatch, message("batch size")),
                                     int64_t{length} * limits.sequences);
    limits.outputs = std::clamp(options.outputs, 1, limits.batch);
    limits.cache = options.cache;
    return limits;
}

void requireMemory(const graph::Plan& plan) {
    const MemoryStatus memory = memoryStatus();
    if (memory.total == 0 || plan.footprint.cache + plan.footprint.scratch <= memory.available) return;
    throw Error(
        "A context of {} tokens needs {} for its cache and {} of scratch memory, but only {} is available. "
        "Choose a shorter context or a smaller batch.",
        plan.limits.context, formatBytes(plan.footprint.cache), formatBytes(plan.footprint.scratch),
        formatBytes(memory.available));
}

}  // namespace

int defaultLength(const Model& model) {
    return std::min(model.hyperparameters().trainedContext, longestDefault);
}

void requireKernels(const graph::Graph& graph, const graph::Backend& backend) {
    for (const graph::Node& node : graph.nodes()) {
        for (const graph::Weight& weight : node.weights) {
            if (backend.canMultiply(*weight.type)) continue;
            throw Error("Tensor {} has the type {}, which is not a weight format, so the model cannot run.",
                        weight.name, weight.type->name);
        }
    }
}

Context::Context(std::shared_ptr<const Model> model, const ContextOptions& options, models::LayerRange range,
                 const cpu::KernelSet& kernels)
    : model_(std::move(model)),
      startsFromHidden_(range.first > 0),
      threads_(within(options.threads != 0 ? options.threads : usableCores(), maxThreads,
                      message("number of threads"))) {
    const cpu::CpuBackend backend(threads_, kernels);
    graph::Graph graph = model_->graph(range);
    requireKernels(graph, backend);
    plan_ = graph::makePlan(graph, limitsFor(*model_, options), backend);
    requireMemory(plan_);
    executor_ = backend.load(std::move(graph), plan_, {});
}

std::span<float> Context::run(const graph::Batch& batch, const std::stop_token& stop) {
    validate(batch);
    const std::span<float> rows = executor_->run(batch, stop);
    model_->file().throwIfChanged();
    return rows;
}

std::span<float> Context::feed(std::span<const int32_t> tokens, int position, Outputs outputs,
                               const BatchDone& onBatch, const std::stop_token& stop) {
    if (position + tokens.size() > static_cast<size_t>(plan_.limits.context)) {
        throw Error("{} tokens do not fit a context of {}. Choose a longer context.",
                    position + tokens.size(), plan_.limits.context);
    }
    const int count = static_cast<int>(tokens.size());
    const int step = outputs == Outputs::All ? plan_.limits.outputs : plan_.limits.batch;
    std::span<float> rows;
    for (int done = 0; done < count;) {
        batch_.clear();
        for (const int end = std::min(count, done + step); done < end; ++done) {
            batch_.push_back(
                {tokens[done], 0, position + done, outputs == Outputs::All || done + 1 == count});
        }
        rows = run({batch_}, stop);
        if (onBatch) onBatch(done, rows);
    }
    return rows;
}

void Context::validate(const graph::Batch& batch) const {
    const graph::Limits& limits = plan_.limits;
    const size_t hidden = startsFromHidden_ ? batch.tokens.size() * model_->hyperparameters().width : 0;
    bool fits = std::ssize(batch.tokens) <= limits.batch && batch.hidden.size() == hidden;
    int outputs = 0;
    for (const graph::BatchToken& token : batch.tokens) {
        if (token.token < 0 || token.token >= model_->vocabulary()) {
            throw Error("Token {} is outside the model's vocabulary of {}.", token.token,
                        model_->vocabulary());
        }
        outputs += token.output;
        fits &= token.position >= 0 && token.position < limits.context && token.sequence >= 0 &&
                token.sequence < limits.sequences;
    }
    if (!fits || outputs > limits.outputs)
        throw Error("The batch does not fit the context that it was given to.");
}

}  // namespace qs::runtime
