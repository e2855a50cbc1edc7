#include "vulkan/batch.h"

#include "vulkan/attention.h"

namespace qs::vulkan {

BatchShape describeBatch(const graph::Batch& batch, const graph::Limits& limits, TokenEntry* entries) {
    BatchShape shape;
    int positions = 0;
    for (const graph::BatchToken& token : batch.tokens) {
        entries[shape.tokens] = {token.token, token.sequence, token.position, 0};
        if (token.output) entries[shape.outputs++].selected = shape.tokens;
        ++shape.tokens;
        shape.oneSequence &= token.sequence == batch.tokens[0].sequence;
        positions = std::max(positions, token.position + 1);
    }
    shape.reach = attentionReach(positions, limits);
    return shape;
}

}  // namespace qs::vulkan
