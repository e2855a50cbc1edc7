#include "quantize/calibrate.h"

#include <ranges>

#include "gguf/tensor_names.h"
#include "quantize/calibration_run.h"
#include "quantize/importance_tally.h"

namespace qs::quantize {
namespace {

/// A text with fewer tokens is worth a warning.
constexpr size_t fewTokens = 2048;

compare::Passages chosenChunks(compare::Passages all, const compare::SampleText& text,
                               const CalibrationSettings& settings) {
    if (const size_t tokens = all.front().tokens.size(); std::cmp_less(tokens, settings.chunkTokens)) {
        throw Error("{} has only {} tokens, and one chunk takes {}. Choose a longer text, or shorter chunks.",
                    text.name, tokens, settings.chunkTokens);
    }
    if (settings.firstChunk >= std::ssize(all)) {
        throw Error(
            "{} has {} chunks, so none is left after skipping {}. Skip fewer, or choose a longer text.",
            text.name, all.size(), settings.firstChunk);
    }
    const compare::Passages rest = all.subspan(settings.firstChunk);
    return settings.chunks > 0 ? rest.first(std::min<size_t>(rest.size(), settings.chunks)) : rest;
}

runtime::ContextOptions optionsFor(const CalibrationSettings& settings) {
    const runtime::ContextOptions& asked = settings.context;
    return {.length = settings.chunkTokens,
            .batch = asked.batch,
            .threads = asked.threads,
            .outputs = asked.batch,
            .cache = asked.cache,
            .gpuLayers = 0,
            .residency = asked.residency};
}

void noteIdleExperts(Calibration& calibration) {
    std::map<int, size_t> expertsByLayer;
    for (const auto& [name, sums] : calibration.importance.tensors) {
        const auto place = gguf::splitAtLayer(name);
        // A layer's stacks all have the same counts.
        if (!place || sums.counts.size() < 2 ||
            !expertsByLayer.emplace(place->layer, sums.counts.size()).second)
            continue;
        for (const auto [expert, count] : std::views::enumerate(sums.counts)) {
            if (count == 0) calibration.idleExperts[place->layer].push_back(static_cast<int>(expert));
        }
    }
    if (calibration.idleExperts.empty()) return;
    size_t idle = 0;
    size_t all = 0;
    for (const auto& [layer, experts] : calibration.idleExperts) idle += experts.size();
    for (const auto& [layer, experts] : expertsByLayer) all += experts;
    calibration.notices.push_back(message(
        "No token reached {} of the {} experts, so they will be quantized as if there were no matrix. "
        "A longer or more varied text reaches more.",
        idle, all));
}

}  // namespace

Calibration calibrate(const std::shared_ptr<const gguf::File>& file, const compare::SampleText& text,
                      const CalibrationSettings& settings, const Progress& progress) {
    if (settings.firstChunk < 0 || settings.chunks < 0) throw Error("A number of chunks cannot be negative.");
    const auto model =
        runtime::Model::adapted(std::make_shared<const runtime::Model>(file), settings.context.adapters);
    progress.update(message("Tokenizing"), 0, 0);
    const std::vector<compare::Passage> all =
        compare::passagesOf(*model, text, settings.chunkTokens, settings.preTokenizer);
    const compare::Passages chunks = chosenChunks(all, text, settings);

    Calibration calibration;
    Importance& importance = calibration.importance;
    importance.datasets = {text.name};
    importance.chunks = chunks.size();
    importance.chunkTokens = settings.chunkTokens;
    importance.model = file->metadata().label("general.name");
    ImportanceTally tally(*file, importance);
    CalibrationRun run(*model, optionsFor(settings), tally, progress);
    run.read(chunks, settings.stateBytes);
    calibration.threads = run.threads();

    if (const size_t tokens = all.size() * settings.chunkTokens; tokens < fewTokens) {
        calibration.notices.push_back(message(
            "{} gave only {} tokens. A longer text gives a matrix that suits more uses.", text.name, tokens));
    }
    noteIdleExperts(calibration);
    return calibration;
}

}  // namespace qs::quantize
