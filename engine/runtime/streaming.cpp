#include "runtime/streaming.h"

#include <charconv>

#include "base/cache_files.h"
#include "base/system.h"

namespace qs::runtime {
namespace {

constexpr std::string_view cacheKind = "streaming";

std::optional<int> forcedBatch() {
    const auto text = environment("QUANTSCOPE_STREAM");
    if (!text) return std::nullopt;
    int tokens = -1;
    const char* end = text->data() + text->size();
    if (std::from_chars(text->data(), end, tokens).ptr != end || tokens < 0) {
        throw Error("QUANTSCOPE_STREAM is '{}'; it must be a number of tokens, or 0.", *text);
    }
    return tokens;
}

/// All that the timing depends on. It covers one layer, so the number of them does not matter.
std::string identityOf(const Streaming& streaming, const graph::Graph& graph, const graph::Limits& limits) {
    const vulkan::DeviceInfo& device = streaming.device;
    std::string identity = fmt::format("{} {} {} {}", device.identity, vulkan::pathName(device.features.path),
                                       streaming.rival, limits.batch);
    for (const graph::Node& node : graph.nodes()) {
        if (node.layer != graph.nodes().at(1).layer) continue;
        for (const graph::Weight& weight : node.weights) {
            identity += fmt::format(" {} {}x{}", weight.type->name, weight.columns, weight.rows);
        }
    }
    return identity;
}

}  // namespace

bool mayStream(const vulkan::DeviceInfo& device, const graph::Limits& limits) {
    if (const auto forced = forcedBatch()) return *forced > 0;
    return !device.sharesRam() && limits.batch >= vulkan::fewestStreamed;
}

std::optional<int> smallestToStream(vulkan::Streamer& streamer, const Streaming& streaming,
                                    const graph::Graph& graph, const graph::Limits& limits,
                                    const Progress& progress) {
    if (const auto forced = forcedBatch()) return forced;
    const std::string identity = identityOf(streaming, graph, limits);
    std::optional<std::string> tokens = readCached(cacheKind, identity);
    if (!tokens) {
        progress.update(message("Timing the GPU against the CPU"), 0, 0);
        tokens = std::to_string(streamer.measureBreakEven(progress.stop).value_or(0));
        writeCached(cacheKind, identity, *tokens);
    }
    return *tokens == "0" ? std::nullopt : std::optional(std::stoi(*tokens));
}

}  // namespace qs::runtime
