#include "vulkan/vulkan_backend.h"

#include <algorithm>
#include <list>

#include "vulkan/attention.h"
#include "vulkan/matmul.h"
#include "vulkan/pass.h"

namespace qs::vulkan {
namespace {

using namespace graph;

constexpr size_t keptRecordings = 8;

class VulkanExecutor : public Executor {
public:
    VulkanExecutor(const DeviceInfo& device, Graph graph, const Plan& plan, const Loading& loading)
        : device_(Device::open(device)),
          features_(device.features),
          graph_(std::move(graph)),
          limits_(plan.limits),
          residence_(*device_, features_, graph_, plan, loading) {}

    std::span<float> run(const Batch& batch, const std::stop_token& stop) override {
        if (batch.tokens.empty()) return {};
        const BatchShape shape = stage(batch);
        Commands& commands = commandsFor(shape);
        commands.start(stop);
        commands.wait();
        const Node& result = graph_.nodes().back();
        const size_t rows = result.rows == Rows::Tokens ? shape.tokens : shape.outputs;
        return {residence_.hostData<float>(residence_.layout.hostResult), rows * result.width};
    }

    Footprint allocated() const override { return residence_.allocated(); }

private:
    struct Recording {
        BatchShape shape;
        std::unique_ptr<Commands> commands;
    };

    /// Puts the batch where the commands will find it.
    BatchShape stage(const Batch& batch) const {
        auto* entries = residence_.hostData<TokenEntry>(residence_.layout.hostEntries);
        BatchShape shape;
        int positions = 0;
        for (const BatchToken& token : batch.tokens) {
            entries[shape.tokens] = {token.token, token.sequence, token.position, 0};
            if (token.output) entries[shape.outputs++].selected = shape.tokens;
            ++shape.tokens;
            shape.oneSequence &= token.sequence == batch.tokens[0].sequence;
            positions = std::max(positions, token.position + 1);
        }
        shape.reach = attentionReach(positions, limits_);
        std::copy(batch.hidden.begin(), batch.hidden.end(),
                  residence_.hostData<float>(residence_.layout.hostHidden));
        return shape;
    }

    Commands& commandsFor(const BatchShape& shape) {
        const auto kept = std::find_if(recordings_.begin(), recordings_.end(),
                                       [&](const Recording& each) { return each.shape == shape; });
        if (kept != recordings_.end()) {
            recordings_.splice(recordings_.begin(), recordings_, kept);
        } else {
            auto commands = std::make_unique<Commands>(*device_, features_);
            recordPass(*commands, graph_, limits_, residence_, shape);
            device_->savePipelines();
            recordings_.push_front({shape, std::move(commands)});
            if (recordings_.size() > keptRecordings) recordings_.pop_back();
        }
        return *recordings_.front().commands;
    }

    std::shared_ptr<Device> device_;
    Features features_;
    Graph graph_;
    Limits limits_;
    Residence residence_;
    std::list<Recording> recordings_;  ///< The most recently used first.
};

}  // namespace

bool VulkanBackend::canMultiply(const quant::TypeInfo& type) const {
    return hasFormat(type);
}

size_t VulkanBackend::cacheBytes(const Node& node, const Limits& limits) const {
    const auto* op = std::get_if<Attention>(&node.op);
    return op ? attentionCacheBytes(*op, limits) : 0;
}

Footprint VulkanBackend::overhead(const Graph& graph, const Limits& limits) const {
    const Layout layout(graph, limits, device_.features);
    return {.weights = layout.weights.bytes(), .scratch = layout.workspace.bytes(), .host = layout.hostBytes};
}

std::unique_ptr<Executor> VulkanBackend::load(Graph graph, const Plan& plan, const Loading& loading) const {
    return std::make_unique<VulkanExecutor>(device_, std::move(graph), plan, loading);
}

}  // namespace qs::vulkan
