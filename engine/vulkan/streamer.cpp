#include "vulkan/streamer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/stopwatch.h"
#include "vulkan/pass.h"
#include "vulkan/uploader.h"

namespace qs::vulkan {

using namespace graph;

namespace {

/// A narrow win is not worth taking, as the timings are few and short.
constexpr double margin = 1.15;

template <class Work>
double bestSeconds(int trials, const Work& work) {
    double best = INFINITY;
    for (int trial = 0; trial < trials; ++trial) {
        const Stopwatch watch;
        work();
        best = std::min(best, watch.seconds());
    }
    return best;
}

}  // namespace

std::optional<int> StreamTimings::breakEven() const {
    if (streamedMany * margin >= hostMany) return std::nullopt;
    const double perToken = many > few ? std::max(streamedMany - streamedFew, 0.0) / (many - few) : 0;
    const double fixed = streamedMany - perToken * many;
    const double tokens = fixed / (hostMany / margin / many - perToken);
    return fixed > 0 ? std::max(few, static_cast<int>(std::ceil(tokens))) : few;
}

Footprint Streamer::footprint(const Graph& graph, const Plan& plan, const Features& features) {
    Footprint bytes = Layout(graph, plan.limits, features, Weights::Streamed).footprint();
    bytes.scratch += plan.valueBytes;
    return bytes;
}

Streamer::Streamer(const DeviceInfo& device, Graph graph, const Plan& plan, HostExecutor& host)
    : device_(Device::open(device)),
      features_(device.features),
      graph_(std::move(graph)),
      limits_(plan.limits),
      host_(host),
      residence_(
          std::make_unique<Residence>(*device_, features_, graph_, plan, Weights::Streamed, Loading())) {}

Streamer::~Streamer() = default;

Footprint Streamer::allocated() const {
    return residence_->allocated();
}

std::span<float> Streamer::run(const Batch& batch, const std::stop_token& stop) {
    const auto end = static_cast<Value>(graph_.nodes().size());
    runNodes(batch, end, stop);
    return {host_.data(end - 1),
            static_cast<size_t>(batch.rowsOf(graph_.nodes().back())) * graph_.width(end - 1)};
}

void Streamer::runNodes(const Batch& batch, Value end, const std::stop_token& stop) {
    Commands commands(*device_, features_);
    Uploader uploader(commands, residence_->staging(), stop);
    std::vector<TokenEntry> entries(batch.tokens.size() +
                                    std::ranges::count_if(batch.tokens, &BatchToken::output));
    Pass pass(commands, graph_, limits_, *residence_, describeBatch(batch, limits_, entries.data()),
              &uploader);
    uploader.upload(std::as_bytes(std::span(entries)), pass.entries());

    const auto download = [&](const std::vector<Value>& values) {
        const Slice room = residence_->onHost(residence_->layout.hostResult);
        uint64_t at = 0;
        for (const Value value : values) {
            if (pass.value(value).size > 0) commands.copy(pass.value(value), room.from(at));
            at += pass.value(value).size;
        }
        commands.finish(stop);
        const uint8_t* bytes = residence_->hostData<uint8_t>(residence_->layout.hostResult);
        for (const Value value : values) {
            std::memcpy(host_.data(value), bytes, pass.value(value).size);
            bytes += pass.value(value).size;
        }
    };
    for (Value index = 0; index < end; ++index) {
        const Node& node = graph_.nodes()[index];
        if (!staysOnHost(node)) {
            pass.record(index);
            continue;
        }
        download(node.inputs);
        host_.runNodes(batch, index, index + 1, stop);
        const Slice result = pass.value(index);
        uploader.upload({reinterpret_cast<const std::byte*>(host_.data(index)), result.size}, result);
    }
    download({end - 1});
    device_->savePipelines();
}

std::optional<int> Streamer::measureBreakEven(const std::stop_token& stop) {
    const auto& nodes = graph_.nodes();
    const auto product = std::find_if(
        nodes.begin(), nodes.end(), [](const Node& node) { return std::holds_alternative<MatMul>(node.op); });
    const int many = std::min({limits_.batch, limits_.context, 512});
    if (product == nodes.end() || many < fewestStreamed) return std::nullopt;
    const auto end = static_cast<Value>(
        std::find_if(product, nodes.end(), [&](const Node& node) { return node.layer != product->layer; }) -
        nodes.begin());

    std::vector<BatchToken> tokens(many);
    for (int index = 0; index < many; ++index) tokens[index] = {0, 0, index, index < limits_.outputs};
    const size_t width = std::holds_alternative<HiddenInput>(nodes[0].op) ? nodes[0].width : 0;
    const std::vector<float> hidden(many * width, 1);
    const auto batchOf = [&](size_t count) {
        return Batch{{tokens.data(), count}, {hidden.data(), count * width}};
    };
    // The first trial of each compiles pipelines and touches memory.
    return StreamTimings{fewestStreamed, many,
                         bestSeconds(3, [&] { runNodes(batchOf(fewestStreamed), end, stop); }),
                         bestSeconds(3, [&] { runNodes(batchOf(many), end, stop); }),
                         bestSeconds(2, [&] { host_.runNodes(batchOf(many), 0, end, stop); })}
        .breakEven();
}

}  // namespace qs::vulkan
