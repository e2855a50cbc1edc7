#pragma once

#include <algorithm>
#include <functional>

#include "text/tokens/vocabulary.h"

namespace qs::text::tokens {

/// What two neighbours become. The lowest rank merges first, and the leftmost among equals.
struct Merge {
    uint32_t rank = 0;
    Token token = noToken;
};

/// Merges the symbols of one word in n log n steps. Reuse it from word to word, to keep its memory.
class Merger {
public:
    struct Symbol {
        Token token = noToken;
        uint32_t begin = 0;  ///< Its place in the word, for the caller's use.
        uint32_t end = 0;
    };

    void add(Symbol symbol) {
        const auto index = static_cast<uint32_t>(nodes_.size());
        nodes_.push_back({symbol, index - 1, index + 1, {}});
    }

    /// Merges as findMerge(left, right) allows, passes what is left to emit(symbol), and starts a new word.
    template <class FindMerge, class Emit>
    void finish(const FindMerge& findMerge, const Emit& emit) {
        const size_t count = nodes_.size();
        const auto propose = [&](uint32_t index) {
            Node& node = nodes_[index];
            node.merge = node.next < count ? findMerge(node.symbol, nodes_[node.next].symbol) : Merge();
            if (node.merge.token == noToken) return;
            queue_.push_back(uint64_t{node.merge.rank} << 32 | index);
            std::push_heap(queue_.begin(), queue_.end(), std::greater());
        };
        for (uint32_t index = 0; index + 1 < count; ++index) propose(index);
        while (!queue_.empty()) {
            std::pop_heap(queue_.begin(), queue_.end(), std::greater());
            const uint64_t entry = queue_.back();
            queue_.pop_back();
            const auto index = static_cast<uint32_t>(entry);
            Node& left = nodes_[index];
            // Entries are not removed when a neighbour changes, so this one may be out of date.
            if (left.merge.token == noToken || left.merge.rank != entry >> 32) continue;
            Node& right = nodes_[left.next];
            left.symbol = {left.merge.token, left.symbol.begin, right.symbol.end};
            left.next = right.next;
            right.merge = {};
            if (left.next < count) nodes_[left.next].previous = index;
            if (index > 0) propose(left.previous);
            propose(index);
        }
        for (uint32_t index = 0; index < count; index = nodes_[index].next) emit(nodes_[index].symbol);
        nodes_.clear();
    }

private:
    struct Node {
        Symbol symbol;
        uint32_t previous = 0;
        uint32_t next = 0;
        Merge merge;  ///< With the next.
    };

    std::vector<Node> nodes_;
    std::vector<uint64_t> queue_;  ///< A heap of ranks and indices.
};

}  // namespace qs::text::tokens
