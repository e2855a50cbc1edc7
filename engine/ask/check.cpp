#include "ask/check.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace qs::ask {

Check::Check(Kind kind, std::string argument) : kind_(kind), argument_(std::move(argument)) {
    if (kind == Kind::Matches) pattern_.emplace(argument_);
}

std::string Check::faultOf(std::string_view reply) const {
    if (kind_ == Kind::Json) {
        // The parser takes a zero byte for the end of its input.
        const bool valid = reply.find('\0') == reply.npos && nlohmann::json::accept(reply);
        return valid ? "" : message("It is not valid JSON.");
    }
    if (kind_ == Kind::Contains)
        return reply.find(argument_) != reply.npos ? "" : message("It does not contain “{}”.", argument_);
    try {
        return pattern_ && pattern_->isFoundIn(reply) ? "" : message("It does not match {}.", argument_);
    } catch (const Error& tooLong) {
        return tooLong.what();
    }
}

}  // namespace qs::ask
