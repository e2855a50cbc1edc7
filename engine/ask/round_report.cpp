#include "ask/round_report.h"

#include <nlohmann/json.hpp>

#include "ask/shown_reply.h"

namespace qs::ask {
namespace {

constexpr int mostFaultsListed = 10;  // For each column. The JSON has them all.

const char* endingName(Ending ending) {
    constexpr const char* names[] = {"pending", "finished", "length", "stopped", "failed"};
    return names[static_cast<size_t>(ending)];
}

Json toJson(const std::optional<Odds>& odds) {
    if (!odds) return nullptr;
    return {{"probability", odds->probability}, {"at_most", odds->atMost}};
}

Json toJson(const std::optional<Fork>& fork) {
    if (!fork) return nullptr;
    return {{"text", fork->choice.piece},
            {"ends_reply", fork->choice.endsReply},
            {"reference", toJson(fork->byReference)},
            {"variant", toJson(fork->byVariant)}};
}

Json toJson(const Question& question, const Answer& answer) {
    const text::ReplyParts parts = text::splitThinking(answer.text);
    Json reply = {{"text", answer.text},
                  {"thinking", parts.thinking},
                  {"answer", parts.answer},
                  {"ending", endingName(answer.ending)},
                  {"tokens", answer.tokens},
                  {"tokens_per_second", answer.tokensPerSecond},
                  {"dropped_messages", answer.droppedMessages},
                  {"same_as_reference", answer.sameAsReference},
                  {"parting", nullptr}};
    if (const auto& parting = answer.parting) {
        reply["parting"] = {{"offset", parting->offset},
                            {"token", parting->token > 0 ? Json(parting->token) : Json()},
                            {"taken", toJson(parting->taken)},
                            {"expected", toJson(parting->expected)}};
    }
    if (answer.complete() && !question.checks.empty()) reply["passed"] = answer.fault.empty();
    if (!answer.fault.empty()) reply["fault"] = answer.fault;
    if (!answer.notice.empty()) reply["notice"] = answer.notice;
    if (!answer.failure.empty()) reply["error"] = answer.failure;
    return reply;
}

Json columnJson(const Round& round, size_t index) {
    const Column& column = round.columns[index];
    Json result = {{"label", column.label}};
    if (const auto* local = std::get_if<LocalModel>(&column.source)) {
        result["file"] = local->file->fileName();
        result["kv"] = compare::cacheText(local->context.cache);
    } else {
        result["endpoint"] = std::get<Endpoint>(column.source).address();
    }
    const Score score = scoreOf(round.questions, round.answers[index]);
    result.update({{"passed", score.passed},
                   {"checked", score.checked},
                   {"unanswered", score.unanswered},
                   {"pass_rate", score.checked > 0 ? Json(1.0 * score.passed / score.checked) : Json()},
                   {"replies", Json::array()}});
    for (size_t question = 0; question < round.questions.size(); ++question)
        result["replies"].push_back(toJson(round.questions[question], round.answers[index][question]));
    return result;
}

void addReplies(const Round& round, compare::Section& section) {
    section.paragraphs.push_back(message("Prompt: {}", round.questions.front().title()));
    section.table = {{message("Variant"), message("Reply"), message("Against the reference")}};
    for (size_t index = 0; index < round.columns.size(); ++index)
        section.table.push_back({round.columns[index].label, ShownReply(round.answers[index].front()).text(),
                                 remarksOn(round, index)});
}

void addVerdicts(const Round& round, compare::Section& section) {
    section.table.assign(round.questions.size() + 2, {});
    section.table[0] = {message("Prompt")};
    section.table[1] = {message("All")};
    for (size_t row = 0; row < round.questions.size(); ++row)
        section.table[row + 2] = {round.questions[row].title()};
    for (size_t index = 0; index < round.columns.size(); ++index) {
        const std::vector<Answer>& answers = round.answers[index];
        section.table[0].push_back(round.columns[index].label);
        section.table[1].push_back(scoreOf(round.questions, answers).description());
        for (size_t row = 0; row < answers.size(); ++row)
            section.table[row + 2].push_back(verdictName(round.questions[row].verdictOn(answers[row])));
    }
}

void addFaults(const Round& round, compare::Section& section) {
    for (size_t index = 0; index < round.columns.size(); ++index) {
        int listed = 0;
        for (size_t row = 0; row < round.questions.size() && listed < mostFaultsListed; ++row) {
            const Answer& answer = round.answers[index][row];
            if (answer.fault.empty() && answer.failure.empty()) continue;
            section.paragraphs.push_back(message("{}, line {}: {}", round.columns[index].label,
                                                 round.questions[row].line, answer.fault + answer.failure));
            ++listed;
        }
    }
}

}  // namespace

std::string agreementOf(const Answer& answer) {
    if (!answer.parting) return answer.sameAsReference ? message("same as the reference") : "";
    return answer.parting->token > 0 ? message("parts at token {}", answer.parting->token)
                                     : message("parts from the reference");
}

std::string oddsOf(const Fork& fork, const std::string& reference, const std::string& variant) {
    const std::string first = fork.byReference ? reference + ' ' + fork.byReference->description() : "";
    const std::string second = fork.byVariant ? variant + ' ' + fork.byVariant->description() : "";
    return first + (first.empty() || second.empty() ? "" : " → ") + second;
}

std::string remarksOn(const Round& round, size_t column) {
    const Answer& answer = round.answers[column].front();
    if (!answer.failure.empty()) return answer.failure;
    if (!answer.parting) return answer.complete() ? agreementOf(answer) : message("stopped");
    std::string remarks = agreementOf(answer);
    for (const auto& fork : {answer.parting->taken, answer.parting->expected}) {
        if (!fork) continue;
        remarks += fmt::format("\n  {} {}", fork->choice.description(),
                               oddsOf(*fork, round.columns[0].label, round.columns[column].label));
    }
    return remarks;
}

bool isSuite(const Round& round) {
    return round.questions.size() != 1 || !round.questions.front().checks.empty();
}

Json toJson(const Round& round) {
    const runtime::Sampling& sampling = round.settings.sampling;
    Json result = {{"settings",
                    {{"seed", round.settings.seed()},
                     {"max_tokens", round.settings.maxTokens},
                     {"temperature", asTyped(sampling.temperature)},
                     {"top_k", sampling.topK},
                     {"top_p", asTyped(sampling.topP)},
                     {"min_p", asTyped(sampling.minP)},
                     {"pre_tokenizer", round.settings.preTokenizer},
                     {"template_replaced", !round.settings.chatTemplate.empty()}}},
                   {"prompts", Json::array()},
                   {"variants", Json::array()}};
    for (const Question& question : round.questions) {
        result["prompts"].push_back({{"name", question.name},
                                     {"line", question.line},
                                     {"prompt", question.messages.back().content},
                                     {"earlier_messages", question.messages.size() - 1}});
    }
    for (size_t index = 0; index < round.columns.size(); ++index)
        result["variants"].push_back(columnJson(round, index));
    return result;
}

compare::Section sectionOf(const Round& round) {
    const bool suite = isSuite(round);
    compare::Section section{suite ? message("Suite") : message("Ask all")};
    section.paragraphs.push_back(message("Seed {}, temperature {}, at most {} tokens.", round.settings.seed(),
                                         round.settings.sampling.temperature, round.settings.maxTokens));
    suite ? addVerdicts(round, section) : addReplies(round, section);
    if (suite) addFaults(round, section);
    section.data = std::make_shared<const Json>(Json{{suite ? "suite" : "ask", toJson(round)}});
    return section;
}

}  // namespace qs::ask
