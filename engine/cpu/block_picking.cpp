#include "cpu/block_picking.h"

#include "base/error.h"

namespace qs::cpu {
namespace {

using graph::BatchToken;
using graph::PickBlocks;

struct Candidate {
    float score;
    int block;
};

float* blockAt(const PickBlocks& op, const PickingData& data, const BatchToken& token, size_t block) {
    return data.caches + token.sequence * data.cacheFloats +
           block * (op.blockSize + 1) * op.norm.gain.columns;
}

void storeKey(const PickBlocks& op, const PickingData& data, size_t index, const KernelSet& kernels) {
    const BatchToken& token = data.tokens[index];
    const int size = op.norm.gain.columns;
    float* pooled = blockAt(op, data, token, token.position / op.blockSize);
    const int place = token.position % op.blockSize + 1;
    std::copy_n(data.keys + index * size, size, pooled + place * size);
    if (place < op.blockSize) return;
    for (int member = 1; member <= op.blockSize; ++member) {
        kernels.finish(
            pooled + member * size,
            {.scale = 1.0F / static_cast<float>(op.blockSize), .residual = member > 1 ? pooled : nullptr},
            pooled, size);
    }
    kernels.rmsNorm(pooled, {data.gain, op.norm.epsilon}, pooled, size);
    kernels.rotate(pooled, data.angles + index * 2 * data.pairs, data.pairs, false);
}

void writeMask(const PickBlocks& op, const PickingData& data, size_t index, Candidate* room,
               const KernelSet& kernels) {
    const BatchToken& token = data.tokens[index];
    const int size = op.norm.gain.columns;
    const int whole = (token.position + 1) / op.blockSize;
    const std::span candidates(room, whole);
    for (int block = 0; block < whole; ++block) {
        float score = 0;
        for (int head = 0; whole > op.most && head < data.heads; ++head) {
            // This order of the arguments drops a NaN, which could not be sorted.
            score += std::max(0.0F, kernels.dot(data.queries + (index * data.heads + head) * size,
                                                blockAt(op, data, token, block), size));
        }
        candidates[block] = {score, block};
    }
    const int picked = std::min(whole, op.most);
    std::ranges::nth_element(candidates, candidates.begin() + picked,
                             [](const Candidate& a, const Candidate& b) {
                                 return a.score != b.score ? a.score > b.score : a.block < b.block;
                             });

    float* mask = data.masks + index * data.maskWidth;
    std::fill_n(mask, data.maskWidth, 0);
    const auto admit = [&](int block) {
        mask[block / graph::maskBits] += static_cast<float>(1 << block % graph::maskBits);
    };
    for (const Candidate& candidate : candidates.first(picked)) admit(candidate.block);
    if (token.position / op.blockSize == whole) admit(whole);
}

}  // namespace

ScratchSize pickingScratch(const PickBlocks& op, const graph::Limits& limits) {
    if (limits.context > op.longestContext)
        throw Error("This model takes a context of at most {} tokens.", op.longestContext);
    Carver perThread;
    perThread.take<Candidate>(limits.context / op.blockSize);
    return {0, perThread.used()};
}

void pickBlocks(const PickBlocks& op, const PickingData& data, const Workspace& workspace) {
    for (size_t index = 0; index < data.tokens.size(); ++index) storeKey(op, data, index, workspace.kernels);
    workspace.team.share(static_cast<int>(data.tokens.size()), [&](int index, int thread) {
        writeMask(op, data, index, reinterpret_cast<Candidate*>(workspace.scratchOf(thread)),
                  workspace.kernels);
    });
}

}  // namespace qs::cpu
