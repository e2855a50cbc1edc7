#include "vulkan/attention.h"

#include "base/arithmetic.h"

namespace qs::vulkan {

size_t attentionCacheBytes(const graph::Attention& op, const graph::Limits& limits) {
    return size_t{2} * limits.sequences * limits.context * op.shape.kvHeads *
           (op.shape.keySize + op.shape.valueSize);
}
size_t attentionScratchBytes(const graph::Attention&, const graph::Limits&, const Features&) {
    return 0;
}
int attentionReach(int positions, const graph::Limits&) {
    return roundUp(positions, 256);
}
void recordAttention(Recorder&, const AttentionCall&) {
    throw Error("Not written yet.");
}

}  // namespace qs::vulkan
