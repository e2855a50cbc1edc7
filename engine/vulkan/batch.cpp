#include "vulkan/batch.h"

#include "vulkan/attention.h"

namespace qs::vulkan {
namespace {

bool isOneRun(std::span<const TokenEntry> entries) {
    const auto breaks = [](const TokenEntry& one, const TokenEntry& next) {
        return next.sequence != one.sequence || next.position != one.position + 1;
    };
    return std::ranges::adjacent_find(entries, breaks) == entries.end();
}

}  // namespace

BatchShape describeBatch(const graph::Batch& batch, const graph::Limits& limits, TokenEntry* entries) {
    BatchShape shape = {.timed = static_cast<bool>(batch.onNode)};
    int positions = 0;
    for (const graph::BatchToken& token : batch.tokens) {
        entries[shape.tokens] = {token.token, token.sequence, token.position, 0};
        if (token.output) entries[shape.outputs++].selected = shape.tokens;
        ++shape.tokens;
        positions = std::max(positions, token.position + 1);
    }
    for (int output = 0; output < shape.outputs; ++output)
        entries[shape.tokens + output] = entries[entries[output].selected];
    shape.oneRun = isOneRun({entries, entries + shape.tokens});
    shape.outputsInOneRun = isOneRun({entries + shape.tokens, static_cast<size_t>(shape.outputs)});
    shape.reach = attentionReach(positions, limits);
    return shape;
}

}  // namespace qs::vulkan
