#pragma once

#include <filesystem>
#include <span>

#include "ask/answer.h"
#include "ask/check.h"

namespace qs::ask {

/// Done is for a complete answer to a question without checks.
enum class Verdict : uint8_t { Pending, Pass, Fail, Done, Stopped, Error };
/// "pass" and so on; empty while it is pending.
std::string verdictName(Verdict verdict);

struct Question {
    Messages messages;
    std::vector<Check> checks = {};
    std::string name = {};
    int line = 0;  ///< In its file.

    /// The name, or else the last message.
    const std::string& title() const { return name.empty() ? messages.back().content : name; }
    /// Empty if a complete answer passes every check, or else its first fault. Thinking is not checked.
    std::string faultOf(const Answer& answer) const;
    /// By the answer's ending and its `fault`.
    Verdict verdictOn(const Answer& answer) const;
};

constexpr size_t longestSuiteBytes = size_t{16} << 20;
constexpr size_t mostQuestions = 10'000;

/// One JSON object on each line; see docs/compare.md. An Error names `source`, the line and the cause.
std::vector<Question> parseSuite(std::string_view text, const std::string& source);
std::vector<Question> readSuite(const std::filesystem::path& path);

/// How one column did. Answers that were stopped or failed count neither way, nor do those without checks.
struct Score {
    int passed = 0;
    int checked = 0;
    int unanswered = 0;

    /// "7 of 10 pass (70 %)".
    std::string description() const;
};
Score scoreOf(std::span<const Question> questions, std::span<const Answer> answers);

}  // namespace qs::ask
