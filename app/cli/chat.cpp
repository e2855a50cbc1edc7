#include <iostream>
#include <utility>

#include "base/system.h"
#include "base/utf8.h"
#include "cli/conversation.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

/// One line, or several joined by a backslash at the end of all but the last.
std::optional<std::string> readMessage(bool interactive) {
    std::string text;
    for (std::string line;;) {
        if (interactive) std::fputs(text.empty() ? "\n> " : "  ", stderr);
        if (!std::getline(std::cin, line)) return text.empty() ? std::nullopt : std::optional(text);
        line = withoutByteOrderMark(line);
        if (line.ends_with('\r')) line.pop_back();
        text += line;
        if (!line.ends_with('\\')) return text;
        text.back() = '\n';
    }
}

class Chat : public Command {
public:
    std::vector<Argument> arguments() override { return conversation_.with({}); }

    void run() override {
        conversation_.load();
        const bool interactive = isTerminal(stdin);
        if (interactive) {
            std::fputs(
                "End a line with \\ to continue it. Ctrl+C stops a reply, /new starts again, /exit leaves.\n",
                stderr);
        }
        while (const auto text = readMessage(interactive)) {
            if (*text == "/exit") break;
            if (*text == "/new") {
                conversation_.clear();
            } else if (text->find_first_not_of(" \t\n") != std::string::npos) {
                answer(*text, interactive);
            }
        }
    }

private:
    /// A person keeps the conversation after a failure; a script gets the exit status.
    void answer(const std::string& text, bool interactive) {
        for (bool unanswered = true; std::exchange(unanswered, false);) {
            try {
                conversation_.say(text, json);
            } catch (const runtime::InterruptedReply& failure) {
                conversation_.recover(failure);
                unanswered = failure.partial.text.empty();
            } catch (const Error& error) {
                if (!interactive) throw;
                fmt::print(stderr, "{}\n", printable(error.what()));
            }
        }
    }

    Conversation conversation_;
};

const Registration<Chat> registration("chat", "Chat with a model in the terminal");

}  // namespace
}  // namespace qs::cli
