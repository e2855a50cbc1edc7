#pragma once

#include "cpu/kernel_set.h"
#include "graph/backend.h"

namespace qs::cpu {

/// One layer's keys and values. Each head of each sequence is contiguous, in the attention kernel's layout.
/// Positions are simply overwritten, so rewinding costs nothing as far as graph::Recall allows.
class KvCache {
public:
    /// Each array has room for scratchWidth() numbers.
    struct Tools {
        const KernelSet& kernels;
        float* vector;
        uint16_t* halves;
    };

    KvCache(const graph::Attention& op, const graph::Limits& limits, uint8_t* memory = nullptr);

    const graph::CacheCoding& keyCoding() const { return keyCoding_; }
    const graph::CacheCoding& valueCoding() const { return valueCoding_; }
    size_t bytes() const { return sequences_ * heads_ * headBytes(); }
    int scratchWidth() const;

    CachedTiles keys(size_t sequence, int head) const;
    CachedTiles values(size_t sequence, int head) const;
    /// Adds the memory that holds the first `positions` of sequence 0.
    void listParts(int positions, std::vector<std::span<uint8_t>>& parts) const;

    void store(const graph::BatchToken& token, int head, const float* key, const float* value,
               const Tools& tools) const;

private:
    size_t headBytes() const;

    graph::CacheCoding keyCoding_;
    graph::CacheCoding valueCoding_;
    size_t heads_;
    int positions_;
    size_t sequences_;
    uint8_t* memory_;
};

}  // namespace qs::cpu
