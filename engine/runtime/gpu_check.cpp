#include "runtime/gpu_check.h"

#include <algorithm>
#include <array>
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

/// One for each kind of kernel. The first fills the cache, so that the others attend over several tiles.
constexpr std::array batchSizes = {72, 4, 1};
constexpr int probePositions = 288;
constexpr double opTolerance = 0.02;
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

std::vector<Floats> runProbe(const Probe& probe, const Backend& backend, CacheTypes cache,
                             const Progress& progress) {
    const Node& op = probe.graph.nodes().back();
    const auto* embed = std::get_if<Embed>(&op.op);
    const int vocabulary = std::min(Probe::vocabulary, embed ? embed->table.rows : Probe::vocabulary);
    const Limits limits = {probePositions + batchSizes[0], 1, batchSizes[0], batchSizes[0], cache};
    const auto executor = backend.load(probe.graph, makePlan(probe.graph, limits, backend), {});
    std::vector<Floats> results;
    int position = 0;
    for (const int size : batchSizes) {
        const bool fillsCache = position == 0 && std::holds_alternative<Attention>(op.op);
        std::vector<BatchToken> tokens(fillsCache ? probePositions : size);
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

void compare(const Probe& probe, const vulkan::DeviceInfo& device, CacheTypes cache, const Progress& progress,
             std::vector<Comparison>& comparisons) {
    const auto expected = runProbe(probe, cpu::CpuBackend(1, cpu::defaultKernelSet()), cache, progress);
    const auto actual = runProbe(probe, vulkan::VulkanBackend(device), cache, progress);
    // The scale carries over from the large batch, since a single token's results may all happen to be small.
    double scale = smallestScale;
    for (size_t index = 0; index < batchSizes.size(); ++index) {
        double worst = 0;
        forDifferences(actual[index], expected[index], [&](double difference, double wanted) {
            worst = std::max(worst, difference);
            scale = std::max(scale, wanted);
        });
        comparisons.push_back({probe.name, batchSizes[index], worst / scale, opTolerance});
    }
}

/// The first node of each name, less a lookup that only ever runs on the CPU.
std::vector<const Node*> distinctNodes(const Model& model, const Graph& graph) {
    std::set<std::string> names;
    std::vector<const Node*> nodes;
    for (const Node& node : graph.nodes()) {
        if (std::holds_alternative<Embed>(node.op) && !model.tiesEmbedding()) continue;
        if (names.insert(probeName(graph, node)).second) nodes.push_back(&node);
    }
    return nodes;
}

std::string identityOf(const Model& model, const vulkan::DeviceInfo& device, CacheTypes cache) {
    std::string identity =
        fmt::format("{}\n{} {}\n{} {}", device.identity, vulkan::pathName(device.features.path),
                    device.features.subgroupSize, cacheTypeName(cache.keys), cacheTypeName(cache.values));
    for (size_t index = 0, count = model.file().shardPaths().size(); index < count; ++index) {
        identity += "\n" + model.file().shard(index).mapping->stamp();
    }
    return identity;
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
    const Graph graph = model.graph();
    const std::vector<const Node*> nodes = distinctNodes(model, graph);
    std::vector<Comparison> comparisons;
    for (size_t index = 0; index < nodes.size(); ++index) {
        progress.update(message("Checking the GPU against the CPU"), index, nodes.size());
        compare(makeProbe(graph, *nodes[index]), device, cache, progress, comparisons);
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
        double differences = 0;
        double logits = 0;
        forDifferences(rowsOf(onGpu, tokens, batch, progress), rowsOf(onCpu, tokens, batch, progress),
                       [&](double difference, double wanted) {
                           differences += difference * difference;
                           logits += wanted * wanted;
                       });
        if (logits == 0) {
            throw Error("The model gives no usable logits on the CPU either. Run `health` on the file.");
        }
        comparisons.push_back({"logits", batch, std::sqrt(differences / logits), logitTolerance});
    }
    model.file().throwIfChanged();
    return comparisons;
}

}  // namespace qs::runtime
