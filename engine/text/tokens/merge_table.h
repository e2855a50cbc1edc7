#pragma once

#include <bit>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "text/tokens/merger.h"

namespace qs::text::tokens {

/// The file's merges, by the ids of their two halves.
class MergeTable {
public:
    MergeTable(const gguf::Value& merges, const Vocabulary& vocabulary)
        : slots_(std::bit_ceil(merges.size() * 3 / 2 + 1)) {
        constexpr size_t perTask = 4096;
        std::vector<Slot> entries(merges.size());
        parallelFor(divideUp(entries.size(), perTask), [&](size_t task) {
            std::string joined;
            for (size_t rank = task * perTask; rank < std::min(entries.size(), (task + 1) * perTask);
                 ++rank) {
                entries[rank] = entryOf(merges.string(rank), rank, vocabulary, joined);
            }
        });
        // In a loop of their own, these cache misses overlap.
        for (const Slot& entry : entries) {
            if (!vocabulary.isText(entry.merge.token)) continue;
            Slot& slot = slots_[placeOf(entry.left, entry.right)];
            if (slot.left == noToken) slot = entry;
        }
    }

    Merge find(Token left, Token right) const { return slots_[placeOf(left, right)].merge; }

private:
    struct Slot {
        Token left = noToken;
        Token right = noToken;
        Merge merge;
    };

    static Slot entryOf(std::string_view text, uint32_t rank, const Vocabulary& vocabulary,
                        std::string& joined) {
        const size_t space = text.find(' ', 1);
        if (space == std::string_view::npos) {
            throw damagedTokenizer(message("Merge {} is not two tokens with a space between.", rank));
        }
        const std::string_view first = text.substr(0, space);
        const std::string_view second = text.substr(space + 1);
        const Token left = vocabulary.find(first);
        const Token right = vocabulary.find(second);
        const Token result = vocabulary.find(joined.assign(first).append(second));
        if (left == noToken || right == noToken || result == noToken) {
            throw damagedTokenizer(message("Merge {} needs a token that the vocabulary lacks.", rank));
        }
        return {left, right, {rank, result}};
    }

    size_t placeOf(Token left, Token right) const {
        const size_t mask = slots_.size() - 1;
        const uint64_t key = static_cast<uint64_t>(left) << 24 | static_cast<uint64_t>(right);
        for (size_t place = (key * 0x9E3779B97F4A7C15 >> 38) & mask;; place = (place + 1) & mask) {
            const Slot& slot = slots_[place];
            if (slot.left == noToken || (slot.left == left && slot.right == right)) return place;
        }
    }

    std::vector<Slot> slots_;
};

}  // namespace qs::text::tokens
