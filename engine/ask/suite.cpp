#include "ask/suite.h"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "text/thinking.h"

namespace qs::ask {
namespace {

using nlohmann::json;

std::string textOf(const json& value, const std::string& key) {
    if (!value.is_string() || value.get_ref<const std::string&>().empty())
        throw Error("\"{}\" takes a text that is not empty.", key);
    return value;
}

Messages messagesOf(const json& list) {
    if (!list.is_array()) throw Error("\"messages\" takes a list.");
    Messages messages;
    for (const json& each : list) {
        if (!each.contains("role") || !each.contains("content"))
            throw Error("Each of \"messages\" needs a \"role\" and a \"content\".");
        const std::string role = textOf(each["role"], "role");
        if (role != "system" && role != "user" && role != "assistant")
            throw Error("\"role\" takes system, user or assistant.");
        messages.push_back({role, textOf(each["content"], "content")});
    }
    return messages;
}

void addChecks(Question& question, Check::Kind kind, const std::string& key, const json& value) {
    if (!value.is_array()) return void(question.checks.emplace_back(kind, textOf(value, key)));
    for (const json& each : value) question.checks.emplace_back(kind, textOf(each, key));
}

json jsonOf(std::string_view line) {
    try {
        return parseJson<json>(line, message("It"));
    } catch (const Error& error) {
        // The parser sees only this line, and would call it the first.
        constexpr std::string_view place = "line 1, ";
        std::string reason = error.what();
        if (const size_t at = reason.find(place); at != std::string::npos) reason.erase(at, place.size());
        throw Error("{}. Each line must hold one whole object.", reason);
    }
}

/// The parser keeps only the last of a repeated key, which would drop a check in silence.
json parseLine(std::string_view line) {
    json whole = jsonOf(line);
    if (!whole.is_object()) throw Error("It must be an object, like {{\"prompt\": \"Hello\"}}.");
    size_t keys = 0;
    const json nothing = json::parse(line, [&](int depth, json::parse_event_t event, const json&) {
        keys += depth == 1 && event == json::parse_event_t::key ? 1 : 0;
        return depth == 0;
    });
    if (keys != whole.size()) throw Error("A key is repeated. For several checks of one kind, give a list.");
    return whole;
}

Question questionOf(const json& object) {
    Question question;
    for (const auto& [key, value] : object.items()) {
        if (key == "name") {
            question.name = textOf(value, key);
        } else if (key == "messages") {
            question.messages = messagesOf(value);
        } else if (key == "json") {
            if (!value.is_boolean()) throw Error("\"json\" takes true or false.");
            if (value) question.checks.emplace_back(Check::Kind::Json);
        } else if (key == "contains" || key == "matches") {
            addChecks(question, key == "matches" ? Check::Kind::Matches : Check::Kind::Contains, key, value);
        } else if (key != "prompt" && key != "system") {
            throw Error("\"{}\" is not one of prompt, system, messages, name, json, contains and matches.",
                        key.substr(0, 100));
        }
    }
    Messages& messages = question.messages;
    if (object.contains("system"))
        messages.insert(messages.begin(), {"system", textOf(object["system"], "system")});
    if (object.contains("prompt")) messages.push_back({"user", textOf(object["prompt"], "prompt")});
    if (messages.empty() || messages.back().role != "user")
        throw Error("It needs a \"prompt\", or \"messages\" that end with the user's.");
    return question;
}

void requireUtf8(std::string_view line) {
    if (line.find('\0') != line.npos)
        throw Error("It has zero bytes, as UTF-16 does. Save the file as UTF-8.");
    while (!line.empty()) {
        const Character next = firstCharacter(line);
        if (!next.valid) throw Error("It is not UTF-8. Save the file as UTF-8.");
        line.remove_prefix(next.length);
    }
}

}  // namespace

std::string Question::faultOf(const Answer& answer) const {
    const std::string_view reply = trimmed(text::splitThinking(answer.text).answer);
    for (const Check& check : checks) {
        const std::string fault = check.faultOf(reply);
        if (fault.empty()) continue;
        return answer.ending == Ending::TooLong ? fault + ' ' + message("It was cut off at the length limit.")
                                                : fault;
    }
    return {};
}

Verdict Question::verdictOn(const Answer& answer) const {
    if (answer.ending == Ending::Pending) return Verdict::Pending;
    if (answer.ending == Ending::Failed) return Verdict::Error;
    if (answer.ending == Ending::Stopped) return Verdict::Stopped;
    if (checks.empty()) return Verdict::Done;
    return answer.fault.empty() ? Verdict::Pass : Verdict::Fail;
}

std::string verdictName(Verdict verdict) {
    switch (verdict) {
        case Verdict::Pass:
            return message("pass");
        case Verdict::Fail:
            return message("fail");
        case Verdict::Done:
            return message("done");
        case Verdict::Stopped:
            return message("stopped");
        case Verdict::Error:
            return message("error");
        case Verdict::Pending:
            break;
    }
    return {};
}

std::vector<Question> parseSuite(std::string_view text, const std::string& source) {
    std::vector<Question> questions;
    text = withoutByteOrderMark(text);
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (trimmed(line).empty()) continue;
        try {
            if (questions.size() == mostQuestions)
                throw Error("A suite holds at most {} prompts.", mostQuestions);
            requireUtf8(line);
            questions.push_back(questionOf(parseLine(line)));
            questions.back().line = number;
        } catch (const Error& error) {
            throw Error("{}, line {}: {}", source, number, error.what());
        }
    }
    if (questions.empty()) throw Error("{} holds no prompts. Put one JSON object on each line.", source);
    return questions;
}

std::vector<Question> readSuite(const std::filesystem::path& path) {
    return parseSuite(readFile(path, longestSuiteBytes), path.filename().string());
}

std::string Score::description() const {
    if (checked == 0) return message("nothing checked");
    // Rounded down, so that only a full pass reads as 100.
    return message("{} of {} pass ({} %)", passed, checked, 100 * passed / checked);
}

Score scoreOf(std::span<const Question> questions, std::span<const Answer> answers) {
    Score score;
    for (size_t index = 0; index < answers.size(); ++index) {
        if (!answers[index].complete()) {
            ++score.unanswered;
        } else if (!questions[index].checks.empty()) {
            ++score.checked;
            score.passed += answers[index].fault.empty() ? 1 : 0;
        }
    }
    return score;
}

}  // namespace qs::ask
