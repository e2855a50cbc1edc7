#include "vulkan/vulkan_backend.h"

#include <algorithm>
#include <deque>
#include <list>

#include "graph/caches.h"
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
          residence_(*device_, features_, graph_, plan, Weights::Resident, loading),
          helper_(loading.helper) {
        for (Value node = 0; node < std::ssize(graph_.nodes()); ++node) {
            if (std::holds_alternative<Elsewhere>(graph_.nodes()[node].op)) helpedNodes_.push_back(node);
        }
    }

    std::span<float> run(const Batch& batch, const std::stop_token& stop) override {
        if (batch.tokens.empty()) return {};
        const Layout& layout = residence_.layout;
        std::copy(batch.hidden.begin(), batch.hidden.end(), residence_.hostData<float>(layout.hostHidden));
        Stretches& stretches =
            commandsFor(describeBatch(batch, limits_, residence_.hostData<TokenEntry>(layout.hostEntries)));
        for (size_t index = 0; index < stretches.size(); ++index) {
            stretches[index].run(stop);
            if (batch.onNode)
                reportTimes(stretches[index], index == 0 ? 0 : helpedNodes_[index - 1] + 1, batch);
            if (index < helpedNodes_.size()) askHelper(helpedNodes_[index], batch, stop);
        }
        return {residence_.hostData<float>(layout.hostResult),
                floatsOf(static_cast<Value>(graph_.nodes().size()) - 1, batch)};
    }

    Footprint allocated() const override { return residence_.allocated(); }

    size_t cacheBytes(CachePart part) const override {
        size_t bytes = 0;
        for (const Slice& piece : piecesOf(part)) bytes += piece.size;
        return bytes;
    }

    void copyCache(CacheCopy way, CachePart part, uint8_t* memory) override {
        Commands commands(*device_, features_);
        const std::vector<Slice> pieces = piecesOf(part);
        if (way == CacheCopy::Out) return download(commands, residence_.staging(), pieces, memory);
        Uploader uploader(commands, residence_.staging(), {});
        for (const Slice& piece : pieces) {
            uploader.upload(std::as_bytes(std::span(memory, piece.size)), piece);
            memory += piece.size;
        }
        commands.finish();
    }

private:
    /// The work before, between and after the helper's nodes.
    using Stretches = std::deque<Commands>;

    struct Recording {
        BatchShape shape;
        Stretches stretches;
    };

    size_t floatsOf(Value node, const Batch& batch) const {
        return static_cast<size_t>(batch.rowsOf(graph_.nodes()[node])) * graph_.width(node);
    }

    void reportTimes(const Commands& stretch, Value first, const Batch& batch) const {
        for (const double seconds : stretch.stampedSeconds()) {
            const Node& node = graph_.nodes()[first++];
            if (batch.rowsOf(node) > 0) batch.onNode(node, batch.rowsOf(node), seconds);
        }
    }

    void askHelper(Value node, const Batch& batch, const std::stop_token& stop) const {
        const float* downloaded = residence_.hostData<float>(residence_.layout.hostResult);
        for (const Value input : graph_.nodes()[node].inputs) {
            std::copy_n(downloaded, floatsOf(input, batch), helper_->data(input));
            downloaded += floatsOf(input, batch);
        }
        helper_->runNodes(batch, node, node + 1, stop);
        std::copy_n(helper_->data(node), floatsOf(node, batch),
                    residence_.hostData<float>(residence_.layout.hostHidden));
    }

    std::vector<Slice> piecesOf(CachePart part) const {
        std::vector<Slice> pieces;
        for (const Value index : nodesHolding(part, graph_, limits_)) {
            const Node& node = graph_.nodes()[index];
            if (const auto* op = std::get_if<Attention>(&node.op)) {
                listCacheParts(*op, limits_, residence_.cache(index), part.positions, pieces);
            } else {
                pieces.push_back(residence_.cache(index).part(0, sizeof(float) * stateFloats(node)));
            }
        }
        return pieces;
    }

    Stretches record(const BatchShape& shape) const {
        Stretches stretches;
        Value first = 0;
        const auto recordUpTo = [&](Value end) {
            Pass(stretches.emplace_back(*device_, features_), graph_, limits_, residence_, shape)
                .recordStretch(first, end);
            first = end + 1;
        };
        std::ranges::for_each(helpedNodes_, recordUpTo);
        recordUpTo(static_cast<Value>(graph_.nodes().size()));
        device_->savePipelines();
        return stretches;
    }

    Stretches& commandsFor(const BatchShape& shape) {
        const auto kept = std::find_if(recordings_.begin(), recordings_.end(),
                                       [&](const Recording& each) { return each.shape == shape; });
        if (kept != recordings_.end()) {
            recordings_.splice(recordings_.begin(), recordings_, kept);
        } else {
            recordings_.push_front({shape, record(shape)});
            if (recordings_.size() > keptRecordings) recordings_.pop_back();
        }
        return recordings_.front().stretches;
    }

    std::shared_ptr<Device> device_;
    Features features_;
    Graph graph_;
    Limits limits_;
    Residence residence_;
    HostExecutor* helper_;
    std::vector<Value> helpedNodes_;
    std::list<Recording> recordings_;  ///< The most recently used first.
};

}  // namespace

bool VulkanBackend::canMultiply(const quant::TypeInfo& type) const {
    return hasFormat(type);
}

size_t VulkanBackend::cacheBytes(const Node& node, const Limits& limits) const {
    const Attention* op = cachingAttention(node);
    return op ? attentionCacheBytes(*op, limits) : sizeof(float) * stateFloats(node) * limits.sequences;
}

Footprint VulkanBackend::overhead(const Graph& graph, const Limits& limits) const {
    return Layout(graph, limits, device_.features, Weights::Resident).footprint();
}

std::unique_ptr<Executor> VulkanBackend::load(Graph graph, const Plan& plan, const Loading& loading) const {
    return std::make_unique<VulkanExecutor>(device_, std::move(graph), plan, loading);
}

}  // namespace qs::vulkan
