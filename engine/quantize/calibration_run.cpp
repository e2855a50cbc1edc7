#include "quantize/calibration_run.h"

#include <algorithm>
#include <ranges>

namespace qs::quantize {
namespace {

using graph::Value;

bool canPredict(const runtime::Model& model) {
    return model.hyperparameters().predictionLayer &&
           model.weights().contains(fmt::format("blk.{}.nextn.eh_proj.weight", compare::layersOf(model)));
}

graph::MatMul outputProduct(const graph::Graph& graph, const runtime::Model& model) {
    const std::string_view name = model.tiesEmbedding() ? "token_embd.weight" : "output.weight";
    for (const graph::Node& node : graph.nodes()) {
        const auto* op = std::get_if<graph::MatMul>(&node.op);
        if (op && op->linear.weight.name == name) return *op;
    }
    throw std::logic_error("a graph that gives logits has no output matrix");
}

graph::Graph upTo(const graph::Graph& graph, Value last) {
    return graph.divide([&](const graph::Node& node) { return &node <= &graph.nodes()[last]; }).helper;
}

}  // namespace

CalibrationRun::CalibrationRun(const runtime::Model& model, const runtime::ContextOptions& options,
                               cpu::InputWatcher& watcher, const Progress& progress)
    : model_(model),
      progress_(progress),
      placement_(runtime::place(model, options, {})),
      weights_(model.file(),
               options.residency == runtime::Residency::OnDemand ? decltype(placement_.mapped)()
                                                                 : placement_.mapped,
               options.residency),
      backend_(placement_.threads, cpu::defaultKernelSet(), &watcher),
      layers_(compare::layersOf(model)),
      stages_(layers_ + (canPredict(model) ? 2 : 1)) {
    weights_.warm(progress);
}

void CalibrationRun::read(compare::Passages chunks, uint64_t stateBytes) {
    const uint64_t length = placement_.limits.context;
    tokens_ = chunks.size() * length;
    tokenStagesDone_ = 0;
    int widest = 0;
    for (int layer = 0; layer <= layers_; ++layer)
        widest = std::max(widest, models::hiddenWidth(model_.hyperparameters(), layer));
    const auto together = std::max<int64_t>(stateBytes / (sizeof(float) * widest * length), 1);

    for (const auto passages : chunks | std::views::chunk(together)) {
        std::vector<Chunk> group;
        for (const compare::Passage& passage : passages) group.push_back({passage.tokens});
        for (int stage = 0; stage < stages_; ++stage) {
            // The prediction layer takes each state with the token that followed it.
            if (stage > layers_) {
                for (Chunk& chunk : group) chunk.tokens = chunk.tokens.subspan(1);
                tokenStagesDone_ += group.size();
            }
            pass(stageAt(stage), group);
            weights_.releaseRest();
        }
    }
}

CalibrationRun::Stage CalibrationRun::stageAt(int index) const {
    if (index < layers_) {
        graph::Graph layer = model_.graph({.first = index, .end = index + 1, .everyToken = true});
        const auto last = static_cast<Value>(layer.nodes().size()) - 1;
        return {std::move(layer), last};
    }
    const graph::Graph whole =
        model_.graph({.first = layers_, .everyToken = true, .predicts = index > layers_});
    const graph::MatMul product = outputProduct(whole, model_);
    graph::Graph cut = upTo(whole, product.input);
    // One row of the output matrix is enough for the watcher to be shown its inputs.
    if (index == layers_)
        cut.add(graph::MatMul{product.input, {models::rowsOf(product.linear.weight, 0, 1)}});
    return {std::move(cut), product.input};
}

void CalibrationRun::pass(Stage stage, std::span<Chunk> chunks) {
    const graph::Node& first = stage.graph.nodes().front();
    const size_t widthIn = std::holds_alternative<graph::HiddenInput>(first.op) ? first.width : 0;
    const size_t widthOut = stage.graph.width(stage.result);
    const graph::Plan plan = graph::makePlan(stage.graph, placement_.limits, backend_);
    const auto executor = backend_.load(std::move(stage.graph), plan, {});
    const float* result = dynamic_cast<graph::HostExecutor&>(*executor).data(stage.result);

    const std::string title = message("Calibrating");
    std::vector<graph::BatchToken> batch;
    std::vector<float> next;
    for (Chunk& chunk : chunks) {
        next.clear();
        next.reserve(chunk.tokens.size() * widthOut);
        for (size_t start = 0; start < chunk.tokens.size(); start += batch.size()) {
            batch.clear();
            for (size_t at = start; at < std::min<size_t>(chunk.tokens.size(), start + plan.limits.batch);
                 ++at)
                batch.push_back({chunk.tokens[at], 0, static_cast<int32_t>(at), true});
            executor->run({batch, std::span(chunk.hidden).subspan(start * widthIn, batch.size() * widthIn)},
                          progress_.stop);
            next.insert(next.end(), result, result + batch.size() * widthOut);
            tokenStagesDone_ += batch.size();
            progress_.update(title, tokenStagesDone_ / stages_, tokens_);
        }
        chunk.hidden.swap(next);
    }
    model_.throwIfChanged();
}

}  // namespace qs::quantize
