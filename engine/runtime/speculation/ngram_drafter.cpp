#include "runtime/speculation/ngram_drafter.h"

#include <algorithm>
#include <array>

namespace qs::runtime {
namespace {

/// By the length of the match. The search ends at the longest.
constexpr std::array confidences = {0.0F, 0.1F, 0.26F, 0.4F, 0.55F, 0.65F, 0.65F, 0.65F, 0.8F,
                                    0.8F, 0.8F, 0.8F,  0.8F, 0.8F,  0.8F,  0.8F,  0.92F};
constexpr size_t longestMatch = confidences.size() - 1;

}  // namespace

// One scan costs far less than attending to the same tokens does, so there is no index to keep up.
std::optional<Guess> NgramDrafter::guess(Text text, size_t /*known*/) {
    size_t longest = 0;
    size_t follower = 0;
    for (size_t end = text.size(); end-- > 1 && longest < longestMatch;) {
        size_t length = 0;
        while (length < std::min(end, longestMatch) && text[end - 1 - length] == text.rbegin()[length])
            ++length;
        if (length <= longest) continue;
        longest = length;
        follower = end;
    }
    if (longest == 0) return std::nullopt;
    return Guess{text[follower], confidences[longest]};
}

}  // namespace qs::runtime
