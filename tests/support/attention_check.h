#pragma once

#include <functional>
#include <map>
#include <random>

#include "cpu/kernel_set.h"
#include "graph/backend.h"

namespace qs::test {

struct AttentionBatch {
    std::vector<graph::BatchToken> tokens;
    std::vector<float> queries = {};
    std::vector<float> keys = {};
    std::vector<float> values = {};
};

/// Runs one batch after another on the same cache.
using AttentionRun = std::function<std::vector<float>(const AttentionBatch& batch)>;

AttentionRun attentionOnCpu(const graph::Attention& op, const graph::Limits& limits,
                            const cpu::KernelSet& kernels, int threads = 2);

/// Adds `count` tokens of a sequence, from `position` on.
std::vector<graph::BatchToken> withRun(std::vector<graph::BatchToken> tokens, int sequence, int position,
                                       int count);

/// Compares a backend's attention with the plain definition in doubles. Positions never run count as zeros.
class AttentionCheck {
public:
    AttentionCheck(const graph::Attention& op, graph::CacheTypes types, AttentionRun run)
        : op_(op), types_(types), run_(std::move(run)) {}

    /// With keys and values that their cache types hold exactly.
    AttentionBatch exactBatch(std::vector<graph::BatchToken> tokens);
    /// With normally distributed numbers, and a few keys' channels far larger, as in real models.
    AttentionBatch naturalBatch(std::vector<graph::BatchToken> tokens);

    /// The relative error of the results.
    double errorOf(const AttentionBatch& batch);
    /// The worst error over small and large batches, several sequences, and rewinding past NaN. Needs three
    /// sequences, and a context and a batch of 200.
    double worstOfConversations();
    /// The worst error over batches of many sizes in one sequence. Needs a context of 2,000 and a batch of
    /// 100.
    double worstOfALongText();
    /// Whether a value that is not finite makes NaN of just the results of the tokens that see it.
    bool confinesNan(int tokens, int spoiled);

private:
    struct Cached {
        std::vector<float> keys;
        std::vector<float> values;
    };

    void appendExact(graph::CacheType type, int size, std::vector<float>& out);
    void appendExpected(const graph::BatchToken& token, int head, const float* query,
                        std::vector<float>& out);

    graph::Attention op_;
    graph::CacheTypes types_;
    AttentionRun run_;
    std::mt19937 random_{7};
    std::map<int, std::map<int, Cached>> cache_;  ///< By sequence and position.
};

}  // namespace qs::test
