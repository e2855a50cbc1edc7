#include "text/tokens/literal_matcher.h"

#include <algorithm>

namespace qs::text::tokens {
namespace {

/// Bounds the work at each place in the text.
constexpr size_t maxLiteralBytes = 1024;

}  // namespace

LiteralMatcher::LiteralMatcher(const Vocabulary& vocabulary, TokenKind kind) {
    for (Token token = 0; token < vocabulary.size(); ++token) {
        const std::string_view spelling = vocabulary.spelling(token);
        if (vocabulary.kind(token) != kind || spelling.empty()) continue;
        if (spelling.size() > maxLiteralBytes) {
            throw damagedTokenizer(
                message("Special token {} is longer than the limit of {} bytes.", token, maxLiteralBytes));
        }
        entries_.push_back({spelling, token});
        firstBytes_[static_cast<uint8_t>(spelling[0])] = true;
    }
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const Entry& a, const Entry& b) { return a.spelling < b.spelling; });
}

std::optional<LiteralMatcher::Match> LiteralMatcher::find(std::string_view text, size_t from) const {
    for (size_t begin = from; begin < text.size(); ++begin) {
        if (!firstBytes_[static_cast<uint8_t>(text[begin])]) continue;
        if (const Entry* entry = longestAtStart(text.substr(begin))) {
            return Match{begin, begin + entry->spelling.size(), entry->token};
        }
    }
    return std::nullopt;
}

const LiteralMatcher::Entry* LiteralMatcher::longestAtStart(std::string_view text) const {
    const Entry* longest = nullptr;
    // The entries from first to last share `depth` bytes with the text; any that ends there sorts first.
    auto first = entries_.begin();
    auto last = entries_.end();
    for (size_t depth = 0; depth < text.size() && first != last; ++depth) {
        const auto byteOf = [depth](const Entry& entry) {
            return depth < entry.spelling.size() ? static_cast<uint8_t>(entry.spelling[depth]) : -1;
        };
        const auto wanted = static_cast<uint8_t>(text[depth]);
        first = std::partition_point(first, last, [&](const Entry& entry) { return byteOf(entry) < wanted; });
        last = std::partition_point(first, last, [&](const Entry& entry) { return byteOf(entry) == wanted; });
        if (first != last && first->spelling.size() == depth + 1) longest = &*first;
    }
    return longest;
}

}  // namespace qs::text::tokens
