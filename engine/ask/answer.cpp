#include "ask/answer.h"

#include <charconv>

namespace qs::ask {

void validate(const Settings& settings) {
    runtime::validate(settings.sampling);
    if (settings.maxTokens < 1 || settings.maxTokens > longestReply)
        throw Error("A reply may be given from 1 to {} tokens.", longestReply);
}

double asTyped(float value) {
    const std::string digits = fmt::format("{}", value);
    double typed = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), typed);
    return typed;
}

std::string Choice::description() const {
    if (endsReply) return message("the end");
    if (piece.empty()) return message("token {}", token);
    std::string shown;
    for (const char character : piece) {
        const size_t blank = std::string_view("\n\r\t").find(character);
        shown += blank == std::string_view::npos ? std::string{character} : std::string{'\\', "nrt"[blank]};
    }
    return "“" + shown + "”";
}

std::string Odds::description() const {
    const double percent = 100 * probability;
    if (percent < 0.01) return "< 0.01 %";
    return fmt::format("{}{:.{}f} %", atMost ? "≤ " : "", percent, percent < 1 ? 2 : 1);
}

}  // namespace qs::ask
