#include "compare/scoring.h"

#include <cmath>
#include <map>

#include "analysis/tensor_reader.h"
#include "base/team.h"
#include "runtime/machine.h"
#include "text/tokenizer.h"

namespace qs::compare {
namespace {

constexpr int fewestChunkTokens = 16;
constexpr int mostChunkTokens = 1 << 17;
/// Enough to keep the matrix kernels near their best; 90 rows of 262,144 logits take 90 MiB.
constexpr int outputRows = 90;

TokenScore scoreToken(std::span<const float> reference, std::span<const float> variant, int32_t next,
                      std::optional<int32_t> rival) {
    const cpu::SoftmaxSums sums = analysis::kernels().sumSoftmaxes(reference.data(), variant.data(),
                                                                   static_cast<int>(reference.size()));
    // Rounding can take a divergence of nearly nothing below 0.
    const double divergence = std::max(
        sums.weightedGap / sums.referenceTotal + std::log(sums.variantTotal / sums.referenceTotal), 0.0);
    const size_t top = std::ranges::find(reference, sums.referencePeak) - reference.begin();
    return {static_cast<float>(sums.variantPeak - variant[next] + std::log(sums.variantTotal)),
            rival ? (reference[next] - reference[*rival]) - (variant[next] - variant[*rival])
                  : static_cast<float>(divergence),
            top < variant.size() && variant[top] == sums.variantPeak};
}

/// Models that read the same weights there share one loaded output layer.
std::vector<const uint8_t*> outputWeightsOf(const runtime::Model& model) {
    std::vector<const uint8_t*> weights;
    const graph::Graph graph = model.graph({.first = layersOf(model)});
    for (const graph::Node& node : graph.nodes()) {
        for (const graph::Weight& weight : node.weights) weights.push_back(weight.data);
    }
    return weights;
}

std::span<const float> logitsOf(runtime::Context& outputLayer, const Ending& ending, size_t first,
                                size_t rows, const std::stop_token& stop) {
    const size_t width = outputLayer.hiddenWidth();
    const std::vector<graph::BatchToken> tokens(rows, {.output = true});
    return outputLayer.run({tokens, std::span(ending.states).subspan(first * width, rows * width)}, stop);
}

}  // namespace

std::vector<Passage> passagesOf(const runtime::Model& model, const SampleText& text, int chunkTokens,
                                const std::string& preTokenizer) {
    if (chunkTokens < fewestChunkTokens || chunkTokens > mostChunkTokens) {
        throw Error("A chunk has {} to {} tokens, not {}.", fewestChunkTokens, mostChunkTokens, chunkTokens);
    }
    const text::Tokenizer tokenizer(model.file().metadata(), preTokenizer);
    const std::vector<int32_t> start = tokenizer.encodePrompt({});
    std::vector<int32_t> tokens = tokenizer.encode(text.content);
    tokens.insert(tokens.begin(), start.begin(), start.end());
    if (tokens.size() < fewestChunkTokens) {
        throw Error("{} has {} tokens, and at least {} are needed. Choose a longer text.", text.name,
                    tokens.size(), fewestChunkTokens);
    }
    model.requireToken(std::ranges::max(tokens));

    const size_t size = std::min<size_t>(chunkTokens, tokens.size());
    std::vector<Passage> passages(tokens.size() / size);
    for (size_t index = 0; index < passages.size(); ++index) {
        passages[index] = {{&tokens[index * size], &tokens[index * size] + size}, size / 2 + 1};
        std::ranges::copy(start, passages[index].tokens.begin());
    }
    return passages;
}

std::vector<Passage> spreadOver(const std::vector<Passage>& all, size_t wanted) {
    const size_t count = std::min(wanted, all.size());
    std::vector<Passage> chosen(count);
    for (size_t index = 0; index < count; ++index)
        chosen[index] = all[(2 * index + 1) * all.size() / (2 * count)];
    return chosen;
}

std::unique_ptr<runtime::Context> Loader::load(const ModelPointer& model, models::LayerRange range,
                                               graph::CacheTypes cache, size_t length) {
    runtime::ContextOptions options = options_;
    options.length = static_cast<int>(length);
    options.outputs = options.batch;
    options.keepsCheckpoints = false;
    options.drafting = {.ngrams = false};
    options.cache = cache;
    return open(model, options, range);
}

std::unique_ptr<runtime::Context> Loader::loadOutputLayer(const ModelPointer& model) {
    runtime::ContextOptions options = options_;
    options.length = options.batch = options.outputs = outputRows;
    options.cache = {};
    if (options.gpuLayers != 0) options.gpuLayers.reset();
    return open(model, options, {.first = layersOf(*model)});
}

std::unique_ptr<runtime::Context> Loader::loadWhole(const ModelPointer& model, graph::CacheTypes cache) {
    runtime::ContextOptions options = options_;
    options.cache = cache;
    return open(model, options, {});
}

std::unique_ptr<runtime::Context> Loader::open(const ModelPointer& model,
                                               const runtime::ContextOptions& options,
                                               models::LayerRange range) {
    auto context = std::make_unique<runtime::Context>(model, options, range, cpu::defaultKernelSet(),
                                                      Progress{{}, progress_.stop});
    const runtime::Setup& setup = context->setup();
    for (const std::string& notice : setup.notices) {
        if (std::ranges::count(notices_, notice) == 0) notices_.push_back(notice);
    }
    // Looking for a GPU and counting cores cost more than loading one layer does, so they are done once.
    if (!options_.gpuLayers && !setup.device && !runtime::surveyMachine().choose(options_.device))
        options_.gpuLayers = 0;
    options_.threads = setup.options.threads;
    return context;
}

int layersOf(const runtime::Model& model) {
    return static_cast<int>(model.hyperparameters().layers.size());
}

std::vector<float> runPassages(runtime::Context& context, Passages passages, std::span<const float> hidden,
                               const std::stop_token& stop) {
    const size_t width = context.hiddenWidth();
    std::vector<float> all;
    std::vector<graph::BatchToken> batch;
    for (const Passage& passage : passages) {
        for (size_t at = 0; at < passage.inputs(); ++at) {
            batch.push_back({passage.tokens[at], 0, static_cast<int32_t>(at), at + 1 >= passage.unscored});
            if (std::ssize(batch) < context.limits().batch && at + 1 < passage.inputs()) continue;
            const std::span<const float> rows =
                context.run({batch, hidden.first(batch.size() * width)}, stop);
            all.insert(all.end(), rows.begin(), rows.end());
            hidden = hidden.subspan(batch.size() * width);
            batch.clear();
        }
    }
    return all;
}

Ending runToEnding(Loader& loader, const ModelPointer& model, graph::CacheTypes cache, Passages passages) {
    const auto context = loader.load(model, {.end = layersOf(*model)}, cache, passages.front().inputs());
    return {model, runPassages(*context, passages, {}, loader.progress().stop)};
}

std::vector<Scores> scoreEndings(Loader& loader, const Ending& reference,
                                 const std::vector<const Ending*>& endings, Passages passages) {
    const auto referenceLayer = loader.loadOutputLayer(reference.model);
    std::map<std::vector<const uint8_t*>, std::unique_ptr<runtime::Context>> loaded;
    std::vector<runtime::Context*> outputLayers(endings.size());
    for (size_t index = 0; index < endings.size(); ++index) {
        if (endings[index] == &reference) continue;
        auto& layer = loaded[outputWeightsOf(*endings[index]->model)];
        if (!layer) layer = loader.loadOutputLayer(endings[index]->model);
        outputLayers[index] = layer.get();
    }

    const std::stop_token& stop = loader.progress().stop;
    const size_t vocabulary = reference.model->vocabulary();
    Team team(referenceLayer->setup().options.threads);
    std::vector<Scores> scores(endings.size());
    size_t done = 0;
    for (const Passage& passage : passages) {
        for (size_t first = 0; first < passage.scored(); first += outputRows) {
            const size_t rows = std::min<size_t>(outputRows, passage.scored() - first);
            const auto wanted = logitsOf(*referenceLayer, reference, done, rows, stop);
            for (size_t index = 0; index < endings.size(); ++index) {
                const auto given = outputLayers[index]
                                       ? logitsOf(*outputLayers[index], *endings[index], done, rows, stop)
                                       : wanted;
                const auto scoreRow = [&](int row, int) {
                    scores[index][done + row] =
                        scoreToken(wanted.subspan(row * vocabulary, vocabulary),
                                   given.subspan(row * vocabulary, vocabulary),
                                   passage.tokens[passage.unscored + first + row], passage.rival);
                };
                scores[index].resize(done + rows);
                team.run([&] { team.share(static_cast<int>(rows), scoreRow); });
            }
            done += rows;
        }
    }
    return scores;
}

}  // namespace qs::compare
