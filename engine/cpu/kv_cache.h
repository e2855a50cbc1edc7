#pragma once

#include "base/arithmetic.h"
#include "cpu/kernel_set.h"
#include "graph/backend.h"

namespace qs::cpu {

/// One layer's f16 keys and values. Each head of each sequence is contiguous, in the attention kernel's
/// layout. Positions are simply overwritten, so rewinding costs nothing.
class KvCache {
public:
    KvCache(const graph::AttentionShape& shape, const graph::Limits& limits, uint8_t* memory = nullptr)
        : shape_(shape),
          positions_(roundUp(limits.context, keyTile)),
          sequences_(limits.sequences),
          halves_(reinterpret_cast<uint16_t*>(memory)) {}

    int valueStride() const { return roundUp(shape_.valueSize, 16); }
    size_t bytes() const { return sizeof(uint16_t) * sequences_ * shape_.kvHeads * headHalves(); }

    uint16_t* keys(size_t sequence, int head) const {
        return halves_ + (sequence * shape_.kvHeads + head) * headHalves();
    }
    uint16_t* values(size_t sequence, int head) const {
        return keys(sequence, head) + positions_ * shape_.keySize;
    }

    /// `scratch` has room for a key, rounded up to 16 halves.
    void store(const graph::BatchToken& token, int head, const float* key, const float* value,
               const KernelSet& kernels, uint16_t* scratch) const {
        const size_t position = token.position;
        kernels.toHalves(value, values(token.sequence, head) + position * valueStride(), shape_.valueSize);
        kernels.toHalves(key, scratch, shape_.keySize);
        uint16_t* column =
            keys(token.sequence, head) + position / keyTile * keyTile * shape_.keySize + position % keyTile;
        for (int dimension = 0; dimension < shape_.keySize; ++dimension)
            column[dimension * keyTile] = scratch[dimension];
    }

private:
    size_t headHalves() const { return positions_ * (shape_.keySize + valueStride()); }

    graph::AttentionShape shape_;
    size_t positions_;
    size_t sequences_;
    uint16_t* halves_;
};

}  // namespace qs::cpu
