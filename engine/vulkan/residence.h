#pragma once

#include <deque>

#include "graph/plan.h"
#include "vulkan/buffer.h"
#include "vulkan/layout.h"

namespace qs::vulkan {

class Uploader;

/// An arena's buffers, allocated.
class ArenaMemory {
public:
    ArenaMemory(const Device& device, const Arena& arena);

    Slice operator[](const Spot& spot) const;
    uint64_t allocatedBytes() const;

private:
    std::deque<Buffer> buffers_;
};

/// A graph's memory on a device, with its weights in place and its caches cleared.
class Residence {
public:
    Residence(const Device& device, const Features& features, const graph::Graph& graph,
              const graph::Plan& plan, Weights kept, const graph::Loading& loading);

    graph::Footprint allocated() const;

    Slice value(graph::Value value, uint64_t bytes) const {
        return values_.whole().part(valueOffsets_[value], bytes);
    }
    Slice cache(graph::Value node) const { return caches_[cacheSpots_[node]]; }
    Slice onHost(const Spot& spot) const { return host_.whole().part(spot.offset, spot.size); }
    Slice staging() const;
    template <class T>
    T* hostData(const Spot& spot) const {
        return reinterpret_cast<T*>(host_.data() + spot.offset);
    }

    const Layout layout;
    const ArenaMemory weights;
    const ArenaMemory workspace;

private:
    void uploadMatrices(Uploader& uploader, const graph::Loading& loading) const;
    void uploadVectors(Uploader& uploader, const graph::Graph& graph, const graph::Limits& limits) const;

    std::vector<size_t> valueOffsets_;
    std::vector<Spot> cacheSpots_;
    ArenaMemory caches_;
    Buffer values_;
    Buffer host_;
};

}  // namespace qs::vulkan
