#include "runtime/gpu_check.h"

#include <algorithm>
#include <cmath>

#include "base/cache_files.h"
#include "cpu/cpu_backend.h"
#include "gguf/shard.h"
#include "runtime/pipeline.h"
#include "runtime/probes.h"
#include "vulkan/device.h"
#include "vulkan/vulkan_backend.h"

namespace qs::runtime {
namespace {

using namespace graph;
using Floats = std::vector<float>;

constexpr std::string_view cacheKind = "gpu-checks";
constexpr std::string_view passMark = "passed";

/// Attention's first batches fill this many positions, so that the others look back over several tiles.
constexpr int filledPositions = 288;
constexpr double opTolerance = 0.01;
constexpr double quantizedCacheTolerance = 0.03;
/// Smaller results may be flushed to zero.
constexpr double smallestScale = 1e-3;

constexpr int logitTokens = 32;
constexpr double logitTolerance = 0.1;

/// Runs the tokens in batches, and gives all their rows.
template <class Runner>
Floats rowsOf(Runner& runner, std::span<const BatchToken> tokens, size_t batch, const Progress& progress) {
    Floats all;
    for (size_t done = 0; done < tokens.size(); done += batch) {
        const auto rows =
            runner.run({tokens.subspan(done, std::min(batch, tokens.size() - done))}, progress.stop);
        all.insert(all.end(), rows.begin(), rows.end());
    }
    return all;
}

Plan planFor(const Probe& probe, const Backend& backend, CacheTypes cache) {
    const int largest = probe.batches.front();
    return makePlan(probe.graph, {filledPositions + largest, 1, largest, largest, cache}, backend);
}

/// An op that the device refuses is never placed on it.
bool canRun(const Probe& probe, const Backend& backend, CacheTypes cache) {
    try {
        requireKernels(probe.graph, backend);
        planFor(probe, backend, cache);
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::vector<Floats> runProbe(const Probe& probe, const Backend& backend, CacheTypes cache,
                             const Progress& progress) {
    const Node& op = probe.graph.nodes().back();
    const auto* embed = std::get_if<Embed>(&op.op);
    const int vocabulary = std::min(Probe::vocabulary, embed ? embed->table.rows : Probe::vocabulary);
    const auto executor = backend.load(probe.graph, planFor(probe, backend, cache), {});
    std::vector<Floats> results;
    int position = 0;
    for (const int size : probe.batches) {
        const bool fillsCache = position == 0 && std::holds_alternative<Attention>(op.op);
        std::vector<BatchToken> tokens(fillsCache ? filledPositions : size);
        for (BatchToken& token : tokens) {
            token = {position * 37 % vocabulary, 0, position, position % 3 != 2};
            ++position;
        }
        results.push_back(rowsOf(*executor, tokens, size, progress));
    }
    return results;
}

/// Calls visit(difference, expected) wherever the CPU gave a number.
template <class Visit>
void forDifferences(const Floats& actual, const Floats& expected, const Visit& visit) {
    for (size_t index = 0; index < expected.size(); ++index) {
        if (!std::isfinite(expected[index])) continue;
        const double wanted = expected[index];
        visit(std::isfinite(actual.at(index)) ? std::abs(actual[index] - wanted) : INFINITY,
              std::abs(wanted));
    }
}

/// The root mean square of the differences over that of the results; empty if the CPU gave nothing.
std::optional<double> overallError(const Floats& actual, const Floats& expected) {
    double differences = 0;
    double results = 0;
    forDifferences(actual, expected, [&](double difference, double wanted) {
        differences += difference * difference;
        results += wanted * wanted;
    });
    return results > 0 ? std::optional(std::sqrt(differences / results)) : std::nullopt;
}

void compare(const Probe& probe, const vulkan::DeviceInfo& device, CacheTypes cache, const Progress& progress,
             std::vector<Comparison>& comparisons) {
    const vulkan::VulkanBackend gpu(device);
    if (!canRun(probe, gpu, cache)) return;
    const auto expected = runProbe(probe, cpu::CpuBackend(1, cpu::defaultKernelSet()), cache, progress);
    const auto actual = runProbe(probe, gpu, cache, progress);
    // Now and then a cached value rightly rounds the other way, which moves a few results far.
    const bool overall =
        cache != CacheTypes() && std::holds_alternative<Attention>(probe.graph.nodes().back().op);
    // The scale carries over from the large batch, since a single token's results may all happen to be small.
    double scale = smallestScale;
    for (size_t index = 0; index < probe.batches.size(); ++index) {
        double worst = 0;
        forDifferences(actual[index], expected[index], [&](double difference, double wanted) {
            worst = std::max(worst, difference);
            scale = std::max(scale, wanted);
        });
        const double error =
            overall ? overallError(actual[index], expected[index]).value_or(0) : worst / scale;
        comparisons.push_back(
            {probe.name, probe.batches[index], error, overall ? quantizedCacheTolerance : opTolerance});
    }
}

std::string identityOf(const Model& model, const vulkan::DeviceInfo& device, CacheTypes cache) {
    std::string identity =
        fmt::format("{}\n{} {}\n{} {}", device.identity, vulkan::pathName(device.features.path),
                    device.features.subgroupSize, cacheTypeName(cache.keys), cacheTypeName(cache.values));
    for (const models::Adapter& adapter : model.adapters()) identity += gguf::stampsOf(adapter.file());
    return identity + gguf::stampsOf(model.file());
}

}  // namespace

std::optional<Comparison> firstFailure(const std::vector<Comparison>& comparisons) {
    const auto failed =
        std::find_if_not(comparisons.begin(), comparisons.end(), std::mem_fn(&Comparison::passed));
    return failed == comparisons.end() ? std::nullopt : std::optional(*failed);
}

std::vector<Comparison> checkOps(const Model& model, const vulkan::DeviceInfo& device, CacheTypes cache,
                                 const Progress& progress) {
    const auto keptOpen = vulkan::Device::open(device);
    const Graph graph = divideForGpu(model.graph(), 0).main;
    const auto probes = distinctProbes(graph);
    std::vector<Comparison> comparisons;
    for (size_t index = 0; index < probes.size(); ++index) {
        progress.update(message("Checking the GPU against the CPU"), index, probes.size());
        compare(probes[index](), device, cache, progress, comparisons);
    }
    model.file().throwIfChanged();
    writeCached(cacheKind, identityOf(model, device, cache),
                std::string(firstFailure(comparisons) ? "failed" : passMark));
    return comparisons;
}

std::optional<Comparison> findMismatch(const Model& model, const vulkan::DeviceInfo& device, CacheTypes cache,
                                       const Progress& progress) {
    if (readCached(cacheKind, identityOf(model, device, cache)) == passMark) return std::nullopt;
    return firstFailure(checkOps(model, device, cache, progress));
}

ContextOptions forLogitCheck(ContextOptions options) {
    options.length = options.batch = options.outputs = logitTokens;
    // Over many layers, a quantized cache makes even two right answers differ by as much as the tolerance.
    options.cache = {};
    return options;
}

std::vector<Comparison> checkLogits(const Model& model, ContextOptions options,
                                    const vulkan::DeviceInfo& device, const Progress& progress) {
    options = forLogitCheck(options);
    Pipeline onGpu(place(model, options, device).stages, {progress});
    options.gpuLayers = 0;
    Pipeline onCpu(place(model, options, {}).stages, {progress});
    std::vector<BatchToken> tokens(logitTokens);
    for (int position = 0; position < logitTokens; ++position) {
        tokens[position] = {(300 + 53 * position) % model.vocabulary(), 0, position, true};
    }
    std::vector<Comparison> comparisons;
    for (const int batch : {logitTokens, 1}) {
        progress.update(message("Comparing logits"), comparisons.size(), 2);
        const auto error =
            overallError(rowsOf(onGpu, tokens, batch, progress), rowsOf(onCpu, tokens, batch, progress));
        if (!error)
            throw Error("The model gives no usable logits on the CPU either. Run `health` on the file.");
        comparisons.push_back({"logits", batch, *error, logitTolerance});
    }
    model.file().throwIfChanged();
    return comparisons;
}

}  // namespace qs::runtime
