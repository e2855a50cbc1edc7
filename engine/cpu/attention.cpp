#include "cpu/attention.h"

#include <cmath>

namespace qs::cpu {
namespace {

using graph::Attention;
using graph::AttentionShape;
using graph::BatchToken;

/// A small batch has too few rows to occupy every thread, so it splits the cache too. The length is fixed so
/// that results do not depend on the thread count.
constexpr int segmentLength = 8 * keyTile;
/// Query rows that read each cached tile together.
constexpr int rowsPerBlock = 96;
/// Beyond any context, yet safe to subtract.
constexpr int widestWindow = 1 << 30;

/// Consecutive tokens of one sequence. With the heads that share a cached head, they make a task's rows.
struct Block {
    int first;
    int count;
    int begin;  ///< Of the first tile that any of them sees.
    int end;    ///< One past the highest position.
};

int headsPerGroup(const AttentionShape& shape) {
    return shape.heads / shape.kvHeads;
}

int tokensPerBlock(const AttentionShape& shape) {
    return divideUp(rowsPerBlock, headsPerGroup(shape));
}

/// Unnormalised results for some rows.
struct Partials {
    float* sums;
    float* maxima;
    float* totals;
    size_t stride;

    static Partials carve(size_t rows, size_t valueStride, Carver& carver) {
        return {carver.take<float>(rows * valueStride), carver.take<float>(rows), carver.take<float>(rows),
                valueStride};
    }
    Partials from(size_t row) const { return {sums + row * stride, maxima + row, totals + row, stride}; }
};

struct SharedScratch {
    Block* blocks;
    Partials partials;  ///< [segment][cached head][token][head in group], for small batches.

    SharedScratch(const AttentionShape& shape, const KvCache& cache, int tokens, size_t segments,
                  Carver& carver)
        : blocks(carver.take<Block>(tokens)),
          partials(Partials::carve(segments * shape.heads * std::min(tokens, smallBatch),
                                   cache.valueCoding().width, carver)) {}
};

struct TaskScratch {
    float* queries;
    int* limits;
    RowExtras* extras;
    float* laneTotals;
    float* vector;
    uint16_t* halves;
    Partials partials;

    TaskScratch(const AttentionShape& shape, const KvCache& cache, Carver& carver) {
        const size_t rows = static_cast<size_t>(tokensPerBlock(shape)) * headsPerGroup(shape);
        queries = carver.take<float>(rows * cache.keyCoding().width);
        limits = carver.take<int>(rows);
        extras = carver.take<RowExtras>(rows);
        laneTotals = carver.take<float>(rows * 16);
        vector = carver.take<float>(cache.scratchWidth());
        halves = carver.take<uint16_t>(cache.scratchWidth());
        partials = Partials::carve(rows, cache.valueCoding().width, carver);
    }
};

/// Joins a row's sums from `segments` segments, whose rows lie `step` apart, in the first.
void merge(const Partials& row, int segments, size_t step, int width) {
    float maximum = row.maxima[0];
    for (int segment = 1; segment < segments; ++segment)
        maximum = std::max(maximum, row.maxima[segment * step]);
    float total = 0;
    for (int segment = 0; segment < segments; ++segment) {
        const Partials part = row.from(segment * step);
        const float weight = std::exp(*part.maxima - maximum);
        total += weight * *part.totals;
        for (int index = 0; index < width; ++index)
            row.sums[index] = (segment > 0 ? row.sums[index] : 0) + weight * part.sums[index];
    }
    *row.maxima = maximum;
    *row.totals = total;
}

class AttentionPass {
public:
    AttentionPass(const Attention& op, const AttentionData& data, const Workspace& workspace)
        : op_(op),
          shape_(op.shape),
          window_(op.window > 0 ? std::min(op.window, widestWindow) : widestWindow),
          data_(data),
          workspace_(workspace),
          tokens_(static_cast<int>(data.tokens.size())),
          group_(headsPerGroup(op.shape)) {}

    void run() const {
        if (data_.keys) storeKeysAndValues();
        int begin = widestWindow;
        int end = 0;
        for (const BatchToken& token : data_.tokens) {
            begin = std::min(begin, firstSeenTile(token));
            end = std::max(end, token.position + 1);
        }
        const int firstSegment = begin / segmentLength;
        const int segments = divideUp(end, segmentLength) - firstSegment;
        Carver carver(workspace_.shared);
        const SharedScratch shared(shape_, data_.cache, tokens_, segments, carver);
        const std::span blocks(shared.blocks, findBlocks(shared.blocks));
        if (tokens_ <= smallBatch) {
            attendBySegment(blocks, firstSegment, segments, shared.partials);
        } else {
            attendWhole(blocks);
        }
    }

private:
    int firstSeenTile(const BatchToken& token) const {
        return std::max(token.position + 1 - window_, 0) / keyTile * keyTile;
    }

    TaskScratch scratchOf(int thread) const {
        Carver carver(workspace_.scratchOf(thread));
        return {shape_, data_.cache, carver};
    }

    void storeKeysAndValues() const {
        // By head and by tile, so that no two threads write to the same cache lines.
        const int headsPerTask = tokens_ == 1 ? shape_.kvHeads : 1;
        const int tasksPerHead = divideUp(tokens_, keyTile);
        const int ring = data_.cache.keys(0, 0).count;
        workspace_.team.share(shape_.kvHeads / headsPerTask * tasksPerHead, [&](int task, int thread) {
            const TaskScratch scratch = scratchOf(thread);
            const int firstHead = task / tasksPerHead * headsPerTask;
            for (int head = firstHead; head < firstHead + headsPerTask; ++head) {
                for (size_t token = 0; token < data_.tokens.size(); ++token) {
                    if (data_.tokens[token].position / keyTile % ring % tasksPerHead != task % tasksPerHead)
                        continue;
                    const size_t slot = token * shape_.kvHeads + head;
                    data_.cache.store(data_.tokens[token], head, data_.keys + slot * shape_.keySize,
                                      data_.values + slot * shape_.valueSize,
                                      {workspace_.kernels, scratch.vector, scratch.halves});
                }
            }
        });
    }

    size_t findBlocks(Block* blocks) const {
        size_t count = 0;
        for (int index = 0; index < tokens_; ++index) {
            const BatchToken& token = data_.tokens[index];
            if (index == 0 || token.sequence != data_.tokens[index - 1].sequence ||
                blocks[count - 1].count == tokensPerBlock(shape_)) {
                blocks[count++] = {index, 0, widestWindow, 0};
            }
            Block& block = blocks[count - 1];
            ++block.count;
            block.begin = std::min(block.begin, firstSeenTile(token));
            block.end = std::max(block.end, token.position + 1);
        }
        return count;
    }

    /// The index, among all tokens' heads, of a task's row.
    size_t headIndex(int firstToken, int kvHead, int row) const {
        return static_cast<size_t>(firstToken + row / group_) * shape_.heads + kvHead * group_ + row % group_;
    }

    void attend(const Block& block, int kvHead, int begin, int end, const TaskScratch& scratch,
                const Partials& out) const {
        const KvCache& cache = data_.cache;
        const graph::CacheCoding& coding = cache.keyCoding();
        const int rows = block.count * group_;
        for (int row = 0; row < rows; ++row) {
            const size_t head = headIndex(block.first, kvHead, row);
            const float* query = data_.queries + head * shape_.keySize;
            scratch.extras[row] = {advanced(data_.biases, head * data_.biasCount),
                                   advanced(data_.masks, head / shape_.heads * data_.maskWidth)};
            workspace_.kernels.hadamard(query, coding.size, op_.scale, coding,
                                        scratch.queries + row * coding.width);
            scratch.limits[row] = data_.tokens[block.first + row / group_].position + 1;
        }
        const int sequence = data_.tokens[block.first].sequence;
        workspace_.kernels.attend({scratch.queries, scratch.limits, rows, window_, op_.softCap,
                                   data_.biases || data_.masks ? scratch.extras : nullptr, data_.biasCount,
                                   op_.blockSize, cache.keys(sequence, kvHead),
                                   cache.values(sequence, kvHead), begin, end, out.sums, out.maxima,
                                   out.totals, scratch.laneTotals});
    }

    void finish(const Partials& row, int segments, size_t step, size_t head) const {
        const graph::CacheCoding& coding = data_.cache.valueCoding();
        if (segments > 1) merge(row, segments, step, coding.width);
        float total = *row.totals;
        if (data_.sinks)
            total += std::exp(data_.sinks[op_.tokenSinks ? head : head % shape_.heads] - *row.maxima);
        float* out = data_.out + head * coding.size;
        const bool padded = coding.width > coding.size;
        workspace_.kernels.hadamard(row.sums, coding.width, 1 / total, coding, padded ? row.sums : out);
        if (padded) std::copy_n(row.sums, coding.size, out);
    }

    void attendWhole(std::span<const Block> blocks) const {
        const int count = static_cast<int>(blocks.size());
        workspace_.team.share(count * shape_.kvHeads, [&](int task, int thread) {
            // Later blocks see more, so they go first and the step ends on short tasks.
            const Block& block = blocks[count - 1 - task % count];
            const int kvHead = task / count;
            const TaskScratch scratch = scratchOf(thread);
            attend(block, kvHead, block.begin, block.end, scratch, scratch.partials);
            for (int row = 0; row < block.count * group_; ++row) {
                finish(scratch.partials.from(row), 1, 0, headIndex(block.first, kvHead, row));
            }
        });
    }

    void attendBySegment(std::span<const Block> blocks, int firstSegment, int segments,
                         const Partials& partials) const {
        const size_t rowsPerHead = static_cast<size_t>(tokens_) * group_;
        workspace_.team.share(segments * shape_.kvHeads, [&](int task, int thread) {
            const int begin = (firstSegment + task / shape_.kvHeads) * segmentLength;
            for (const Block& block : blocks) {
                attend(block, task % shape_.kvHeads, std::max(block.begin, begin),
                       std::min(block.end, begin + segmentLength), scratchOf(thread),
                       partials.from(task * rowsPerHead + block.first * group_));
            }
        });
        const int rows = tokens_ * shape_.heads;
        workspace_.forRows(rows, segments * shape_.valueSize, [&](int row) {
            finish(partials.from(row), segments, rows, headIndex(0, row / rowsPerHead, row % rowsPerHead));
        });
    }

    const Attention& op_;
    const AttentionShape& shape_;
    int window_;
    const AttentionData& data_;
    const Workspace& workspace_;
    int tokens_;
    int group_;
};

}  // namespace

ScratchSize attentionScratch(const Attention& op, const graph::Limits& limits) {
    const KvCache cache(op, limits);
    Carver shared;
    Carver perThread;
    const SharedScratch sharedScratch(op.shape, cache, limits.batch, divideUp(limits.context, segmentLength),
                                      shared);
    const TaskScratch taskScratch(op.shape, cache, perThread);
    return {shared.used(), perThread.used()};
}

void runAttention(const Attention& op, const AttentionData& data, const Workspace& workspace) {
    AttentionPass(op, data, workspace).run();
}

}  // namespace qs::cpu
