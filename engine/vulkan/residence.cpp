#include "vulkan/residence.h"

#include "vulkan/matmul.h"
#include "vulkan/row_ops.h"
#include "vulkan/uploader.h"

namespace qs::vulkan {
namespace {

Arena placeCaches(const graph::Plan& plan, const Features& features, std::vector<Spot>& spots) {
    Arena arena(features.maxBufferBytes);
    for (size_t node = 0; node + 1 < plan.cacheOffsets.size(); ++node) {
        spots.push_back(arena.take(plan.cacheOffsets[node + 1] - plan.cacheOffsets[node]));
    }
    return arena;
}

}  // namespace

ArenaMemory::ArenaMemory(const Device& device, const Arena& arena) {
    for (const uint64_t size : arena.bufferSizes())
        buffers_.emplace_back(device, size, Buffer::Place::Device);
}

Slice ArenaMemory::operator[](const Spot& spot) const {
    return spot.size == 0 ? Slice() : Slice{&buffers_[spot.buffer], spot.offset, spot.size};
}

uint64_t ArenaMemory::allocatedBytes() const {
    uint64_t bytes = 0;
    for (const Buffer& buffer : buffers_) bytes += buffer.allocatedBytes();
    return bytes;
}

Residence::Residence(const Device& device, const Features& features, const graph::Graph& graph,
                     const graph::Plan& plan, Weights kept, const graph::Loading& loading)
    : layout(graph, plan.limits, features, kept),
      weights(device, layout.weights),
      workspace(device, layout.workspace),
      valueOffsets_(plan.valueOffsets),
      caches_(device, kept == Weights::Resident ? placeCaches(plan, features, cacheSpots_) : Arena(0)),
      values_(device, Arena(features.maxBufferBytes).take(plan.valueBytes).size, Buffer::Place::Device),
      host_(device, layout.hostBytes, Buffer::Place::Host) {
    Commands commands(device, features);
    Uploader uploader(commands, staging(), loading.progress.stop);
    for (const Spot& spot : cacheSpots_) {
        if (spot.size > 0) commands.clear(caches_[spot]);
    }
    uploader.upload(std::as_bytes(std::span(codebookBytes())), workspace[layout.codebooks]);
    uploadVectors(uploader, graph, plan.limits);
    uploadMatrices(uploader, loading);
    commands.finish();
}

Slice Residence::staging() const {
    return host_.whole().part(0, stagingBytes);
}

void Residence::uploadVectors(Uploader& uploader, const graph::Graph& graph,
                              const graph::Limits& limits) const {
    for (size_t index = 0; index < graph.nodes().size(); ++index) {
        const graph::Node& node = graph.nodes()[index];
        if (const auto* op = std::get_if<graph::RopeAngles>(&node.op)) {
            const std::vector<uint64_t> turns = turnsPerPosition(*op, limits.context);
            uploader.upload(std::as_bytes(std::span(turns)), weights[layout.vectors[index][0]]);
            continue;
        }
        const auto vectors = graph::vectorsOf(node);
        for (size_t slot = 0; slot < vectors.size(); ++slot) {
            if (layout.vectors[index][slot].size == 0) continue;
            std::vector<float> floats(vectors[slot]->elements());
            graph::decodeVector(node, *vectors[slot], floats.data());
            uploader.upload(std::as_bytes(std::span(floats)), weights[layout.vectors[index][slot]]);
        }
    }
}

void Residence::uploadMatrices(Uploader& uploader, const graph::Loading& loading) const {
    const std::string stage = message("Copying weights to the GPU");
    uint64_t done = 0;
    for (const auto& [key, matrix] : layout.matrices) {
        const graph::Weight& weight = matrix.weight;
        for (int row = 0, rows = 0; row < weight.rows; row += rows) {
            loading.progress.update(stage, done, layout.weights.bytes());
            rows = std::min(Uploader::rowsPerChunk(weight), matrix.rowsFrom(row));
            uploader.uploadRows(weight, row, rows, weights[matrix.spotOf(row, rows)]);
            done += rows * matrix.rowBytes;
            if (loading.onCopied)
                loading.onCopied({weight.data + row * weight.rowBytes(), rows * weight.rowBytes()});
        }
    }
}

graph::Footprint Residence::allocated() const {
    return {weights.allocatedBytes(), caches_.allocatedBytes(),
            workspace.allocatedBytes() + values_.allocatedBytes(), host_.allocatedBytes()};
}

}  // namespace qs::vulkan
