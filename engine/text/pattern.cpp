#include "text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "base/error.h"

namespace qs::text {
namespace {

/// The pattern may backtrack without end.
constexpr const char* limits = "(*LIMIT_MATCH=2000000)(*LIMIT_HEAP=65536)";

std::string reasonFor(int status) {
    std::array<char, 256> reason = {};
    pcre2_get_error_message(status, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
    return reason.data();
}

}  // namespace

Pattern::Pattern(std::string source) : source_(std::move(source)) {
    const std::string limited = limits + source_;
    int status = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(limited.data()), limited.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, &status, &offset, nullptr),
                pcre2_code_free);
    if (!code_) throw Error("The pattern {} is wrong: {}.", source_, reasonFor(status));
}

bool Pattern::isFoundIn(std::string_view text) const {
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> found(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    const int status = pcre2_match(static_cast<const pcre2_code*>(code_.get()),
                                   reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()), text.size(),
                                   0, 0, found.get(), nullptr);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        throw Error("The pattern {} could not be tried: {}.", source_, reasonFor(status));
    return status >= 0;
}

}  // namespace qs::text
