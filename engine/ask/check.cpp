#include "ask/check.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace qs::ask {
namespace {

/// The pattern is the user's, and may backtrack without end.
constexpr const char* limits = "(*LIMIT_MATCH=2000000)(*LIMIT_HEAP=65536)";

std::string reasonFor(int status) {
    std::array<char, 256> reason = {};
    pcre2_get_error_message(status, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
    return reason.data();
}

}  // namespace

class Check::Pattern {
public:
    explicit Pattern(const std::string& source) {
        const std::string limited = limits + source;
        int status = 0;
        PCRE2_SIZE offset = 0;
        code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(limited.data()), limited.size(),
                                  PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, &status, &offset,
                                  nullptr));
        if (!code_) throw Error("The pattern {} is wrong: {}.", source, reasonFor(status));
    }

    /// PCRE2's status.
    int search(std::string_view text) const {
        const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> found(
            pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
        return pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()),
                           text.size(), 0, 0, found.get(), nullptr);
    }

private:
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code_{nullptr, pcre2_code_free};
};

Check::Check(Kind kind, std::string argument) : kind_(kind), argument_(std::move(argument)) {
    if (kind == Kind::Matches) pattern_ = std::make_shared<const Pattern>(argument_);
}

std::string Check::faultOf(std::string_view reply) const {
    if (kind_ == Kind::Json) {
        // The parser takes a zero byte for the end of its input.
        const bool valid = reply.find('\0') == reply.npos && nlohmann::json::accept(reply);
        return valid ? "" : message("It is not valid JSON.");
    }
    if (kind_ == Kind::Contains)
        return reply.find(argument_) != reply.npos ? "" : message("It does not contain “{}”.", argument_);
    const int status = pattern_->search(reply);
    if (status >= 0) return "";
    return status == PCRE2_ERROR_NOMATCH
               ? message("It does not match {}.", argument_)
               : message("The pattern {} could not be tried: {}.", argument_, reasonFor(status));
}

}  // namespace qs::ask
