#pragma once

#include <string>
#include <string_view>

namespace qs::cli {

/// Prints a reply as it grows: its thinking to stderr and its answer to stdout, without the marks between
/// them.
class ReplyStream {
public:
    void add(std::string_view text);
    /// Prints what was held back in case it began a mark.
    void finish() { print(false); }

private:
    void print(bool grows);

    std::string reply_;
    size_t thinkingPrinted_ = 0;
    size_t answerPrinted_ = 0;
    bool isThinkingClosed_ = false;
};

/// To stdout, at once, and safely if that is a terminal.
void printModelText(std::string_view text);

}  // namespace qs::cli
