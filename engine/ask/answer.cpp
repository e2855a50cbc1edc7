#include "ask/answer.h"

#include <nlohmann/json.hpp>

namespace qs::ask {

void validate(const Settings& settings) {
    runtime::validate(settings.sampling);
    if (settings.maxTokens < 1 || settings.maxTokens > longestReply)
        throw Error("A reply may be given from 1 to {} tokens.", longestReply);
}

std::string Choice::description() const {
    if (endsReply) return message("the end");
    if (piece.empty()) return message("token {}", token);
    const std::string escaped = dumpJson(piece);
    return "“" + escaped.substr(1, escaped.size() - 2) + "”";
}

std::string Odds::description() const {
    const double percent = 100 * probability;
    if (percent < 0.01) return "< 0.01 %";
    return fmt::format("{}{:.{}f} %", atMost ? "≤ " : "", percent, percent < 1 ? 2 : 1);
}

}  // namespace qs::ask
