// Tokens are grouped by expert, so each expert that was picked is read once and the others not at all.

#include "cpu/experts.h"

#include <cmath>
#include <memory>
#include <utility>

#include "cpu/input_watcher.h"
#include "cpu/product.h"

namespace qs::cpu {
namespace {

using graph::Experts;

/// One token's use of one expert.
struct Pick {
    int token;
    float share;
};

struct Group {
    int expert;
    int firstPick;
    ProductInput input;
    ProductInput inner;
};

struct SharedScratch {
    int* counts;  ///< Per expert; and once the groups are made, where its next pick goes.
    Pick* picks;
    Group* groups;
    float* inner;  ///< [pick][op.size]

    SharedScratch(const Experts& op, size_t pickCount, Carver& carver)
        : counts(carver.take<int>(op.count)),
          picks(carver.take<Pick>(pickCount)),
          groups(carver.take<Group>(op.count)),
          inner(carver.take<float>(pickCount * op.size)) {}
};

Group makeGroup(const Experts& op, int expert, int firstPick, int tokens, const KernelSet& kernels,
                Carver& carver) {
    return {expert,
            firstPick,
            {op.up.weight, &op.gate.weight, tokens, kernels, carver},
            {op.down.weight, nullptr, tokens, kernels, carver}};
}

class ExpertsPass {
public:
    ExpertsPass(const Experts& op, const ExpertsData& data, const Workspace& workspace)
        : op_(op),
          data_(data),
          workspace_(workspace),
          width_(op.up.weight.columns),
          carver_(workspace.shared),
          shared_(op, static_cast<size_t>(data.tokens) * data.used, carver_) {}

    void run() {
        formGroups();
        const auto inputOf = [&](int pick) { return data_.input + shared_.picks[pick].token * width_; };
        const auto innerOf = [&](size_t pick) { return shared_.inner + pick * op_.size; };
        prepare(&Group::input, inputOf);
        expand();
        prepare(&Group::inner, innerOf);
        contract();
        if (!workspace_.watcher) return;
        show(op_.gate, inputOf);
        show(op_.up, inputOf);
        show(op_.down, innerOf);
    }

private:
    /// A route may come from a GPU, whose numbers must not lead us out of bounds.
    int expertAt(int token, int rank) const {
        const float number = data_.route[2 * token * data_.used + rank];
        return number >= 0 && number < static_cast<float>(op_.count) ? static_cast<int>(number) : 0;
    }

    template <class Visit>
    void forEachPick(const Visit& visit) const {
        for (int token = 0; token < data_.tokens; ++token) {
            for (int rank = 0; rank < data_.used; ++rank) {
                const int expert = expertAt(token, rank);
                int earlier = 0;
                while (expertAt(token, earlier) != expert) ++earlier;
                if (earlier == rank)
                    visit(expert, Pick{token, data_.route[(2 * token + 1) * data_.used + rank]});
            }
        }
    }

    void formGroups() {
        std::fill_n(shared_.counts, op_.count, 0);
        forEachPick([&](int expert, const Pick&) { ++shared_.counts[expert]; });
        size_t groups = 0;
        for (int expert = 0, picks = 0; expert < op_.count; ++expert) {
            const int tokens = std::exchange(shared_.counts[expert], picks);
            if (tokens == 0) continue;
            std::construct_at(shared_.groups + groups++,
                              makeGroup(op_, expert, picks, tokens, workspace_.kernels, carver_));
            picks += tokens;
        }
        groups_ = {shared_.groups, groups};
        forEachPick([&](int expert, const Pick& pick) { shared_.picks[shared_.counts[expert]++] = pick; });
    }

    template <class RowOf>
    void prepare(ProductInput Group::* which, const RowOf& rowOf) const {
        const int groups = static_cast<int>(groups_.size());
        workspace_.forRows(groups, divideUp(data_.tokens * data_.used, groups) * op_.size, [&](int index) {
            const Group& group = groups_[index];
            const ProductInput& input = group.*which;
            for (int token = 0; token < input.paddedTokens(); ++token)
                input.prepare(token, token < input.tokens() ? rowOf(group.firstPick + token) : nullptr);
        });
    }

    template <class RowOf>
    void show(const graph::Stack& stack, const RowOf& rowOf) const {
        if (stack.firstRow > 0) return;
        std::vector<InputWatcher::Row> rows;
        for (const Group& group : groups_) {
            for (int token = 0; token < group.input.tokens(); ++token)
                rows.push_back({rowOf(group.firstPick + token), group.expert});
        }
        workspace_.watcher->see(stack.weight, op_.count, rows, workspace_.team);
    }

    /// The largest group's tasks are the shortest, and suit all others.
    int rowsPerTask(ProductInput Group::* which, int rows) const {
        const auto largest =
            std::ranges::max_element(groups_, {}, [](const Group& group) { return group.input.tokens(); });
        return ((*largest).*which).rowsPerTask(rows, workspace_.team.size());
    }

    ProductScratch scratchOf(int thread) const {
        Carver own(workspace_.scratchOf(thread));
        return {data_.tokens, own};
    }

    int firstRowOf(const graph::Stack& stack, const Group& group) const {
        return group.expert * op_.rowsPerExpert(stack) + stack.firstRow;
    }

    void expand() const {
        const int groups = static_cast<int>(groups_.size());
        const int taskRows = rowsPerTask(&Group::input, groups * op_.size);
        const int tasksPerGroup = divideUp(op_.size, taskRows);
        workspace_.team.share(groups * tasksPerGroup, [&](int task, int thread) {
            const Group& group = groups_[task / tasksPerGroup];
            const int first = task % tasksPerGroup * taskRows;
            const int rows = std::min(taskRows, op_.size - first);
            const ProductScratch scratch = scratchOf(thread);
            group.input.multiply(firstRowOf(op_.up, group) + first, firstRowOf(op_.gate, group) + first, rows,
                                 taskRows, scratch);
            const size_t biasAt = static_cast<size_t>(group.expert) * op_.size + first;
            for (int token = 0; token < group.input.tokens(); ++token) {
                workspace_.kernels.finish(
                    scratch.main + token * taskRows,
                    {.bias = advanced(data_.biases[0], biasAt),
                     .gate = scratch.gate + token * taskRows,
                     .gateBias = advanced(data_.biases[1], biasAt),
                     .activation = op_.activation,
                     .caps = op_.caps},
                    shared_.inner + static_cast<size_t>(group.firstPick + token) * op_.size + first, rows);
            }
        });
    }

    /// A task takes some columns of the result through all groups, so the order of each sum is fixed.
    void contract() const {
        const int width = static_cast<int>(width_);
        const int taskRows = rowsPerTask(&Group::inner, width);
        workspace_.team.share(divideUp(width, taskRows), [&](int task, int thread) {
            const int first = task * taskRows;
            const int rows = std::min(taskRows, width - first);
            for (size_t at = first; at < data_.tokens * width_; at += width_) {
                if (data_.residual) {
                    std::copy_n(data_.residual + at, rows, data_.out + at);
                } else {
                    std::fill_n(data_.out + at, rows, 0);
                }
            }
            const ProductScratch scratch = scratchOf(thread);
            for (const Group& group : groups_) {
                group.inner.multiply(firstRowOf(op_.down, group) + first, 0, rows, taskRows, scratch);
                for (int token = 0; token < group.inner.tokens(); ++token) {
                    const Pick& pick = shared_.picks[group.firstPick + token];
                    float* sums = data_.out + pick.token * width_ + first;
                    workspace_.kernels.finish(
                        scratch.main + token * taskRows,
                        {.bias = advanced(data_.biases[2], group.expert * width_ + first),
                         .scale = pick.share * op_.scale,
                         .residual = sums},
                        sums, rows);
                }
            }
        });
    }

    const Experts& op_;
    const ExpertsData& data_;
    const Workspace& workspace_;
    size_t width_;
    Carver carver_;
    SharedScratch shared_;
    std::span<const Group> groups_;
};

}  // namespace

void pickExperts(const graph::Route& op, std::span<const float> scores, graph::Vectors<float> vectors,
                 float* out) {
    const float* preferences = vectors[0];
    const float* factors = vectors[1];
    const bool softmax = op.scoring == graph::Route::Scoring::Softmax;
    const auto sigmoid = [](float score) { return 1 / (1 + std::exp(-score)); };
    // Sorted by insertion, with the merits where the shares will be.
    float* shares = out + op.used;
    for (int expert = 0; expert < std::ssize(scores); ++expert) {
        const float merit = preferences ? sigmoid(scores[expert]) + preferences[expert] : scores[expert];
        int rank = std::min(expert, op.used);
        for (; rank > 0 && merit > shares[rank - 1]; --rank) {
            if (rank == op.used) continue;
            out[rank] = out[rank - 1];
            shares[rank] = shares[rank - 1];
        }
        if (rank == op.used) continue;
        out[rank] = static_cast<float>(expert);
        shares[rank] = merit;
    }

    const auto expertAt = [&](int rank) { return static_cast<size_t>(out[rank]); };
    float total = op.epsilon;
    for (int rank = 0; rank < op.used; ++rank) {
        const float score = scores[expertAt(rank)];
        total += shares[rank] = softmax ? std::exp(score - scores[expertAt(0)]) : sigmoid(score);
    }
    for (int rank = 0; rank < op.used; ++rank)
        shares[rank] *= (factors ? factors[expertAt(rank)] : 1) / total;
}

ScratchSize expertsScratch(const Experts& op, int used, int maxTokens, const KernelSet& kernels) {
    const int tokens = std::min(maxTokens, maxPassTokens);
    const size_t picks = static_cast<size_t>(tokens) * used;
    Carver shared;
    const SharedScratch sharedScratch(op, picks, shared);
    // However the picks fall, each takes a row for one of the two kinds of kernel, and a group some padding.
    size_t perRow = 0;
    for (const int size : {1, 2 * tokenPadding}) {
        Carver group;
        makeGroup(op, 0, 0, size, kernels, group);
        perRow = std::max(perRow, divideUp<size_t>(group.used(), size));
    }
    const size_t paddedGroups = std::min<size_t>(op.count, picks / (smallBatch + 1));
    shared.take<uint8_t>(perRow * (picks + tokenPadding * paddedGroups));
    Carver perThread;
    const ProductScratch productScratch(tokens, perThread);
    return {shared.used(), perThread.used()};
}

void runExperts(const Experts& op, const ExpertsData& data, const Workspace& workspace) {
    for (size_t first = 0; first < static_cast<size_t>(data.tokens); first += maxPassTokens) {
        const size_t at = first * op.up.weight.columns;
        const ExpertsData part = {data.input + at,
                                  data.route + first * 2 * data.used,
                                  data.used,
                                  data.biases,
                                  advanced(data.residual, at),
                                  data.out + at,
                                  std::min<int>(maxPassTokens, data.tokens - first)};
        ExpertsPass(op, part, workspace).run();
    }
}

}  // namespace qs::cpu
