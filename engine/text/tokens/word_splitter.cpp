#include "text/tokens/word_splitter.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <limits>
#include <vector>

#include "base/error.h"

namespace qs::text::tokens {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
    if (object == nullptr) throw std::bad_alloc();
    return {object, release};
}

Error patternFailure(int status) {
    std::array<PCRE2_UCHAR, 256> reason = {};
    pcre2_get_error_message(status, reason.data(), reason.size());
    return Error("The pre-tokenizer failed in the PCRE2 library: {}.",
                 reinterpret_cast<const char*>(reason.data()));
}

/// PCRE2's own \s also matches U+180E, which is not white space to the libraries that train tokenizers.
std::string withUnicodeSpaces(std::string pattern) {
    for (size_t at = 0; (at = pattern.find('\\', at)) != std::string::npos; at += 2) {
        if (pattern[at + 1] == 's') pattern.replace(at, 2, R"(\p{White_Space})");
        if (pattern[at + 1] == 'S') pattern.replace(at, 2, R"(\P{White_Space})");
    }
    return pattern;
}

Owned<pcre2_code> compile(const std::string& pattern) {
    int status = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                     PCRE2_UTF | PCRE2_UCP, &status, &offset, nullptr);
    if (code == nullptr) throw patternFailure(status);
    // Where the system forbids JIT, pcre2_match interprets the pattern instead.
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    return own(code, pcre2_code_free);
}

}  // namespace

class WordSplitter::Patterns {
public:
    explicit Patterns(std::span<const std::string> patterns) {
        for (const std::string& pattern : patterns) codes_.push_back(compile(withUnicodeSpaces(pattern)));
        // Our patterns take linear time, but a very long run of one kind would pass the default limit.
        pcre2_set_match_limit(limits_.get(), std::numeric_limits<uint32_t>::max());
    }

    void split(size_t level, std::string_view text, pcre2_match_data* match, const Sink& sink) const {
        if (level == codes_.size()) return sink(text);
        size_t done = 0;
        while (done < text.size()) {
            const int status = pcre2_match(codes_[level].get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                           text.size(), done, PCRE2_NO_UTF_CHECK, match, limits_.get());
            if (status == PCRE2_ERROR_NOMATCH) return split(level + 1, text.substr(done), match, sink);
            if (status < 0) throw patternFailure(status);
            const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match);
            const size_t begin = bounds[0];
            const size_t end = bounds[1];
            if (begin > done) split(level + 1, text.substr(done, begin - done), match, sink);
            split(level + 1, text.substr(begin, end - begin), match, sink);
            done = end;
        }
    }

private:
    std::vector<Owned<pcre2_code>> codes_;
    Owned<pcre2_match_context> limits_ = own(pcre2_match_context_create(nullptr), pcre2_match_context_free);
};

WordSplitter::WordSplitter(std::span<const std::string> patterns)
    : patterns_(std::make_unique<Patterns>(patterns)) {}

WordSplitter::~WordSplitter() = default;

void WordSplitter::split(std::string_view text, const Sink& sink) const {
    const auto match = own(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    patterns_->split(0, text, match.get(), sink);
}

}  // namespace qs::text::tokens
