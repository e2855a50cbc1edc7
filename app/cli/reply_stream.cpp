#include "cli/reply_stream.h"

#include <fmt/format.h>

#include <utility>

#include "base/system.h"
#include "cli/terminal.h"
#include "text/thinking.h"

namespace qs::cli {

void ReplyStream::add(std::string_view text) {
    reply_ += text;
    print(true);
}

void ReplyStream::print(bool grows) {
    const text::ReplyParts parts = text::splitThinking(reply_, grows);
    if (parts.thinking.size() > thinkingPrinted_) {
        fmt::print(stderr, "{}{}", thinkingPrinted_ == 0 ? "Thinking:\n" : "",
                   printable(parts.thinking.substr(thinkingPrinted_)));
        thinkingPrinted_ = parts.thinking.size();
    }
    if (thinkingPrinted_ > 0 && !(parts.stillThinking && grows) && !std::exchange(isThinkingClosed_, true))
        fmt::print(stderr, "{}", parts.stillThinking ? "\n" : "\n\nAnswer:\n");
    if (parts.answer.size() > answerPrinted_) {
        printModelText(parts.answer.substr(answerPrinted_));
        answerPrinted_ = parts.answer.size();
    }
}

void printModelText(std::string_view text) {
    fmt::print("{}", isTerminal(stdout) ? printable(text) : std::string(text));
    std::fflush(stdout);
}

}  // namespace qs::cli
