#include "vulkan/vulkan_backend.h"

#include <algorithm>
#include <list>

#include "vulkan/attention.h"
#include "vulkan/matmul.h"
#include "vulkan/pass.h"
#include "vulkan/uploader.h"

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
          residence_(*device_, features_, graph_, plan, Weights::Resident, loading) {}

    std::span<float> run(const Batch& batch, const std::stop_token& stop) override {
        if (batch.tokens.empty()) return {};
        const Layout& layout = residence_.layout;
        std::copy(batch.hidden.begin(), batch.hidden.end(), residence_.hostData<float>(layout.hostHidden));
        commandsFor(describeBatch(batch, limits_, residence_.hostData<TokenEntry>(layout.hostEntries)))
            .run(stop);
        const Node& result = graph_.nodes().back();
        return {residence_.hostData<float>(layout.hostResult),
                static_cast<size_t>(batch.rowsOf(result)) * result.width};
    }

    Footprint allocated() const override { return residence_.allocated(); }

    size_t cacheBytes(int positions) const override {
        size_t bytes = 0;
        for (const Slice& part : cacheParts(positions)) bytes += part.size;
        return bytes;
    }

    void copyCache(CacheCopy way, int positions, uint8_t* memory) override {
        Commands commands(*device_, features_);
        const std::vector<Slice> parts = cacheParts(positions);
        if (way == CacheCopy::Out) return download(commands, residence_.staging(), parts, memory);
        Uploader uploader(commands, residence_.staging(), {});
        for (const Slice& part : parts) {
            uploader.upload(std::as_bytes(std::span(memory, part.size)), part);
            memory += part.size;
        }
        commands.finish();
    }

private:
    struct Recording {
        BatchShape shape;
        std::unique_ptr<Commands> commands;
    };

    std::vector<Slice> cacheParts(int positions) const {
        std::vector<Slice> parts;
        for (Value node = 0; node < static_cast<Value>(graph_.nodes().size()); ++node) {
            if (const auto* op = std::get_if<Attention>(&graph_.nodes()[node].op))
                listCacheParts(*op, limits_, residence_.cache(node), positions, parts);
        }
        return parts;
    }

    Commands& commandsFor(const BatchShape& shape) {
        const auto kept = std::find_if(recordings_.begin(), recordings_.end(),
                                       [&](const Recording& each) { return each.shape == shape; });
        if (kept != recordings_.end()) {
            recordings_.splice(recordings_.begin(), recordings_, kept);
        } else {
            auto commands = std::make_unique<Commands>(*device_, features_);
            Pass(*commands, graph_, limits_, residence_, shape).recordAll();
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
    return Layout(graph, limits, device_.features, Weights::Resident).footprint();
}

std::unique_ptr<Executor> VulkanBackend::load(Graph graph, const Plan& plan, const Loading& loading) const {
    return std::make_unique<VulkanExecutor>(device_, std::move(graph), plan, loading);
}

}  // namespace qs::vulkan
