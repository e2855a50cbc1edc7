#include "models/builder.h"

#include <algorithm>
#include <utility>

namespace qs::models {

using namespace graph;

namespace {

constexpr const char* embeddingName = "/token_embd";

/// The layers before this one whose keys and values it or a later one uses.
std::set<int> layersSharedAcross(const Hyperparameters& model, int layer) {
    std::set<int> sources;
    for (const LayerShape& later : std::span(model.layers).subspan(layer)) {
        if (later.cacheLayer && *later.cacheLayer < layer) sources.insert(*later.cacheLayer);
    }
    return sources;
}

/// The last layer of the range that fills a cache. One that shares a cache from before the range fills a
/// copy.
int lastToFillCache(const Hyperparameters& model, int first, int end) {
    std::set<int> filled;
    int last = first;
    for (int layer = first; layer < end; ++layer) {
        if (filled.insert(model.layers[layer].cacheLayer.value_or(layer)).second) last = layer;
    }
    return last;
}

int streamsWidth(const Hyperparameters& model, int layer) {
    return model.width * (model.streams.empty() ? 1 : model.streams[layer]);
}

int sideOf(int64_t count, const std::string& name) {
    if (count > maxSide)
        throw Error("The model's metadata calls for more than {} rows or columns in {}.", maxSide, name);
    return static_cast<int>(count);
}

}  // namespace

int hiddenWidth(const Hyperparameters& model, int layer) {
    int width = streamsWidth(model, layer);
    for (const int source : layersSharedAcross(model, layer)) {
        const AttentionShape& shape = model.layers[source].attention;
        width += shape.kvHeads * (shape.keySize + shape.valueSize);
    }
    return width;
}

Builder::Builder(const Blueprint& blueprint, const WeightTable& weights, std::span<const Adapter> adapters)
    : model_(blueprint.model), tensors_(weights), adapters_(adapters) {}

Graph Builder::build(const Blueprint& blueprint, const WeightTable& weights,
                     std::span<const Adapter> adapters, LayerRange range) {
    Builder builder(blueprint, weights, adapters);
    builder.walk(blueprint, range);
    if (builder.tensors_.faults().empty()) return std::move(builder.graph_);
    const TensorFault& fault = builder.tensors_.faults().front();
    if (fault.kind == TensorFault::Kind::Missing) {
        throw Error("The model lacks the tensor {}. Convert or download it again.", fault.name);
    }
    const Weight& weight = weights.at(fault.name);
    throw Error(
        "Tensor {} is {} x {}, but the model's metadata calls for {} x {}. Convert or download it again.",
        fault.name, weight.columns, weight.rows, fault.columns, fault.rows);
}

std::vector<TensorFault> Builder::findFaults(const Blueprint& blueprint, const WeightTable& weights) {
    Builder builder(blueprint, weights, {});
    builder.walk(blueprint, {});
    for (int draft = 0; draft < blueprint.model.draftLayers; ++draft)
        builder.ignore(fmt::format("/blk.{}.", blueprint.model.layers.size() + draft));
    builder.tensors_.noteUnused(builder.graph_);
    return builder.tensors_.faults();
}

void Builder::walk(const Blueprint& blueprint, LayerRange range) {
    if (range.predicts) return output(predict(blueprint), range.withHidden);
    const int layers = static_cast<int>(model_.layers.size());
    const int end = range.end.value_or(layers);
    if (range.first < 0 || range.first > end || end > layers) {
        throw Error("Layers {} to {} are not within the model's {}.", range.first, end, layers);
    }
    lastMixingLayer_ = range.everyToken ? end : lastToFillCache(model_, range.first, end);
    Value hidden = range.first > 0 || range.embedded ? takeOver(range.first) : embedded();
    for (layer_ = range.first; layer_ < end; ++layer_) {
        graph_.enterLayer(layer_);
        hidden = blueprint.layer(*this, hidden);
    }
    graph_.enterLayer(layers);
    narrowed_ = !range.everyToken;
    if (range.end) {
        handOver(hidden, end);
    } else {
        output(
            blueprint.lastStep ? blueprint.lastStep(*this, current(hidden)) : norm(hidden, model_.outputNorm),
            range.withHidden);
    }
}

const LayerShape& Builder::shape() const {
    const bool predicts = model_.predictionLayer && layer_ == std::ssize(model_.layers);
    return predicts ? *model_.predictionLayer : model_.layers[layer_];
}

/// Gives the normalised state for the output layer.
Value Builder::predict(const Blueprint& blueprint) {
    lastMixingLayer_ = layer_ = static_cast<int>(model_.layers.size());
    graph_.enterLayer(layer_);
    const Value before = norm(graph_.hiddenInput(model_.width), "nextn.hnorm");
    const Value token =
        has("nextn.embed_tokens.weight") ? lookUp("nextn.embed_tokens", model_.width) : embedded();
    const Value both = add(Join{norm(token, "nextn.enorm"), before});
    const Value hidden = blueprint.layer(*this, project(both, {"nextn.eh_proj", model_.width}));
    return norm(hidden, has("nextn.shared_head_norm.weight") ? "nextn.shared_head_norm" : model_.outputNorm);
}

void Builder::output(Value normed, bool withHidden) {
    const Value scores = logits(normed);
    if (withHidden) add(Join{scores, normed});
}

Value Builder::takeOver(int layer) {
    const Value all = graph_.hiddenInput(hiddenWidth(model_, layer));
    if (width(all) == streamsWidth(model_, layer)) return all;
    int at = 0;
    const auto next = [&](int count) {
        return add(Columns{all, std::exchange(at, at + count), count, width(all)});
    };
    const Value hidden = next(streamsWidth(model_, layer));
    for (const int source : layersSharedAcross(model_, layer)) {
        const AttentionShape& shape = model_.layers[source].attention;
        sharedCaches_[source] = {next(shape.kvHeads * shape.keySize), next(shape.kvHeads * shape.valueSize)};
    }
    return hidden;
}

Value Builder::handOver(Value hidden, int layer) {
    hidden = current(hidden);
    for (const int source : layersSharedAcross(model_, layer)) {
        const SharedCache& cache = sharedCaches_.at(source);
        for (const Value part : {cache.keys, cache.values}) hidden = add(Join{hidden, current(part)});
    }
    return hidden;
}

Value Builder::logits(Value normed) {
    const int rows = vocabulary();
    Value scores = 0;
    if (has("/output.weight")) {
        scores = project(
            normed, {"/output", model_.vocabulary > 0 ? std::min(model_.vocabulary, rows) : rows, 0, rows});
    } else {
        // An adapter's change to the table is for looking up only.
        scores = add(
            MatMul{normed, {require("/token_embd.weight", model_.width, rows), find("/output.bias", rows)}});
    }
    return combine({.input = scores, .scale = model_.logitScale, .softCap = model_.logitCap});
}

int Builder::vocabulary() const {
    // No key states the number of rows, so a sound table gives it, and failing that any.
    const Weight* table = tensors_.peek("token_embd.weight");
    const Weight* head = tensors_.peek("output.weight");
    const Weight* source = (table && table->columns == model_.width) || !head ? table : head;
    return source ? source->rows : 0;
}

std::string Builder::fullName(const std::string& name) const {
    return name.starts_with('/') ? name.substr(1) : fmt::format("blk.{}.{}", layer_, name);
}

std::optional<Weight> Builder::find(const std::string& name, int64_t columns, int64_t rows) {
    return has(name) ? std::optional(require(name, columns, rows)) : std::nullopt;
}

Weight Builder::require(const std::string& name, int64_t columns, int64_t rows) {
    const std::string full = fullName(name);
    return tensors_.require(full, sideOf(columns, full), sideOf(rows, full));
}

Weight Builder::requireTable(const std::string& name, int columns, int rows) {
    const Weight* table = tensors_.peek(fullName(name));
    return tensors_.require(fullName(name), columns, std::max(rows, table ? table->rows : 0));
}

Value Builder::current(Value value) {
    if (!narrowed_ || graph_.nodes()[value].rows == Rows::Outputs) return value;
    if (!selections_.contains(value)) selections_[value] = add(SelectOutputs{value});
    return selections_[value];
}

Value Builder::norm(Value input, const std::string& name, std::optional<Value> residual) {
    return add(RmsNorm{.input = current(input),
                       .gain = require(name + ".weight", width(input)),
                       .epsilon = model_.epsilon,
                       .residual = residual ? std::optional(current(*residual)) : std::nullopt});
}

Value Builder::combine(Combine op) {
    op.input = current(op.input);
    if (op.gate) op.gate = current(*op.gate);
    if (op.residual) op.residual = current(*op.residual);
    const bool changes =
        op.gate || op.scale != 1 || op.factor || op.softCap > 0 || op.residual || op.repeats > 1;
    return changes ? add(op) : op.input;
}

Linear Builder::linear(Value input, const Matrix& matrix) {
    const Weight whole = require(matrix.name + ".weight", width(input) / matrix.heads, matrix.allRows);
    std::optional<Weight> bias = find(matrix.name + ".bias", matrix.allRows);
    if (bias && matrix.rows < matrix.allRows) {
        if (bias->type && bias->type->blockSize > 1)
            throw Error("The bias {} is quantized, so it cannot be split.", bias->name);
        if (bias->data) bias->data += bias->type->bytesFor(matrix.firstRow);
        bias->columns = matrix.rows;
    }
    return {rowsOf(whole, matrix.firstRow, matrix.rows), bias};
}

std::vector<Adapter::Pair> Builder::changesTo(const std::string& name) const {
    std::vector<Adapter::Pair> changes;
    for (const Adapter& adapter : adapters_) {
        const auto found = adapter.pairs().find(fullName(name + ".weight"));
        if (found != adapter.pairs().end()) changes.push_back(found->second);
    }
    return changes;
}

Value Builder::project(Value input, const Matrix& matrix, std::optional<Value> residual) {
    input = current(input);
    if (residual) residual = current(*residual);
    for (const Adapter::Pair& change : changesTo(matrix.name)) {
        const Value thin = add(MatMul{.input = input, .linear = {change.down}, .heads = matrix.heads});
        const Value wide = add(MatMul{.input = thin,
                                      .linear = {rowsOf(change.up, matrix.firstRow, matrix.rows)},
                                      .heads = matrix.heads});
        residual = combine({.input = wide, .scale = change.scale, .residual = residual});
    }
    return add(
        MatMul{.input = input, .linear = linear(input, matrix), .residual = residual, .heads = matrix.heads});
}

Value Builder::gated(Value input, const Matrix& matrix, const Matrix& gate, Activation activation) {
    if (!changesTo(matrix.name).empty() || !changesTo(gate.name).empty())
        return combine({project(input, matrix), project(input, gate), activation});
    return add(MatMul{current(input), linear(input, matrix), linear(input, gate), {}, activation});
}

Value Builder::addBack(Value input, const std::string& name, std::optional<Value> residual) {
    const Matrix matrix = {name, model_.width};
    if (model_.residualScale == 1) return project(input, matrix, residual);
    return combine({.input = project(input, matrix), .scale = model_.residualScale, .residual = residual});
}

Value Builder::embedded() {
    if (!embedded_) {
        Value rows = lookUp(embeddingName, model_.width);
        for (const Adapter::Pair& change : changesTo(embeddingName)) {
            const Value wide = add(MatMul{current(add(Embed{change.down})), {change.up}});
            rows = combine({.input = wide, .scale = change.scale, .residual = rows});
        }
        if (model_.normalisesEmbedding) rows = add(RmsNorm{rows, {}, model_.epsilon});
        if (model_.embeddingGain) rows = norm(rows, model_.embeddingGain);
        embedded_ = combine({.input = rows, .scale = model_.embeddingScale});
    }
    return current(*embedded_);
}

Value Builder::lookUp(const std::string& name, int64_t columns) {
    if (!lookups_.contains(name))
        lookups_[name] = add(Embed{require(name + ".weight", columns, vocabulary())});
    return current(lookups_[name]);
}

Value Builder::angles(float growth) {
    const RopeShape& rope = shape().rope;
    for (const auto& [madeFor, withGrowth, value] : angles_) {
        if (madeFor == rope && withGrowth == growth) return current(value);
    }
    RopeAngles op = {rope.frequencies, {}, rope.magnitude, growth, model_.originalContext};
    const auto pairs = static_cast<int>(rope.frequencies.size());
    if (has("/rope_factors_long.weight")) {
        op.divisors = require("/rope_factors_short.weight", pairs);
        op.longDivisors = require("/rope_factors_long.weight", pairs);
    } else if (rope.takesDivisors) {
        op.divisors = find("/rope_freqs.weight", pairs);
    }
    return current(std::get<Value>(angles_.emplace_back(rope, growth, add(op))));
}

}  // namespace qs::models
