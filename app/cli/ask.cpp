#include <nlohmann/json.hpp>

#include "ask/round_report.h"
#include "ask/shown_reply.h"
#include "base/output_file.h"
#include "base/system.h"
#include "cli/compare_flags.h"
#include "cli/conversation.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

constexpr const char* keyVariable = "QUANTSCOPE_API_KEY";

/// Prints the replies to one prompt in the order of their columns, each as it grows.
class ReplyPrinter {
public:
    ReplyPrinter(const ask::Round& round, const TerminalProgress& terminal)
        : round_(round), terminal_(terminal), answers_(round.columns.size()) {}

    void take(size_t column, const ask::Answer& answer) {
        answers_[column] = answer;
        terminal_.clear();
        for (; current_ < answers_.size(); ++current_) {
            const ask::Answer& shown = answers_[current_];
            if (!printed_) fmt::print("== {} ==\n", printable(round_.columns[current_].label));
            const std::string text = ask::ShownReply(shown).text();
            fmt::print("{}", printable(text.substr(std::min(printed_.value_or(0), text.size()))));
            printed_ = text.size();
            if (shown.ending == ask::Ending::Pending) break;
            fmt::print("\n\n");
            printed_.reset();
        }
        std::fflush(stdout);
    }

private:
    const ask::Round& round_;
    const TerminalProgress& terminal_;
    std::vector<ask::Answer> answers_;
    size_t current_ = 0;
    std::optional<size_t> printed_;
};

class Ask : public Command {
public:
    std::vector<Argument> arguments() override {
        return flags_.engine.with({
            {"VARIANT", &names_, "Up to seven more files to ask, each FILE or FILE@CACHE"},
            {"-p,--prompt", &prompt_, "The message to answer"},
            {"--system", &system_, "System prompt for that message"},
            {"--suite", &suitePath_, "A file of prompts with checks, one JSON object on each line"},
            {"--remote", &address_,
             fmt::format("Also ask this OpenAI-compatible address, with the key in {}", keyVariable)},
            {"--remote-model", &remoteModel_, "The model to ask there (default: the first that it lists)"},
            {"-n,--n-predict", &settings_.maxTokens, "Most tokens in a reply (default: 256)"},
            {"--temp", &temperature_, "Temperature (default: 0, which always picks the likeliest token)"},
            {"-s,--seed", &settings_.sampling.seed, "Seed for every variant (default: 1)"},
            {"--template", &template_, "Replace the chat templates with " + templateChoices()},
            {"--pre", &settings_.preTokenizer, "Replace the pre-tokenizers"},
            {"--report", &flags_.reports, "Also write a report: .html, .md or .json. May be repeated"},
        });
    }

    void run() override {
        ask::Round round{{}, questions(), settings()};
        const compare::Variants variants = openVariants();
        round.columns = columnsOf(variants);
        flags_.textPath = suitePath_;  // So that no report replaces it.
        flags_.checkReports(variants);

        round = askAndShow(round);
        for (const std::vector<ask::Answer>& answers : round.answers) {
            if (!answers.front().notice.empty())
                fmt::print(stderr, "{}\n", printable(answers.front().notice));
        }
        const compare::Section section = ask::sectionOf(round);
        if (json) printJson(ask::toJson(round));
        if (!json) printOutcome(round, section);
        if (!flags_.reports.empty()) {
            const runtime::ContextOptions context = flags_.engine.checked();
            flags_.writeReports(
                variants, compare::factsOf(variants, context, runtime::surveyMachine(context)), {section});
        }
        throwIfUnanswered(round);
    }

private:
    std::vector<ask::Question> questions() const {
        if (prompt_.empty() == suitePath_.empty()) throw UsageError("Give either -p or --suite.");
        if (!prompt_.empty() && system_.empty()) return {{{{"user", prompt_}}}};
        if (!prompt_.empty()) return {{{{"system", system_}, {"user", prompt_}}}};
        if (!system_.empty())
            throw UsageError("A suite has its system prompts in its own lines, so it takes no --system.");
        return ask::readSuite(suitePath_);
    }

    ask::Settings settings() const {
        ask::Settings settings = settings_;
        settings.sampling.temperature = temperature_.value_or(settings.sampling.temperature);
        try {
            ask::validate(settings);
        } catch (const Error& error) {
            throw UsageError("{}", error.what());
        }
        settings.chatTemplate = templateSource(template_);
        return settings;
    }

    compare::Variants openVariants() const {
        if (names_.size() >= compare::maxVariants)
            throw UsageError("Name at most {} variants after the reference.", compare::maxVariants - 1);
        compare::Variants variants = {flags_.open(flags_.engine.path)};
        for (const std::string& name : names_) variants.push_back(flags_.open(name));
        for (const compare::Variant& variant : variants) compare::requireModel(*variant.file);
        return variants;
    }

    std::vector<ask::Column> columnsOf(const compare::Variants& variants) const {
        std::vector<ask::Column> columns;
        const std::vector<std::string> labels = compare::labelsOf(variants);
        for (size_t index = 0; index < variants.size(); ++index) {
            ask::LocalModel model{variants[index].file, flags_.engine.checked()};
            model.context.cache = variants[index].cache;
            columns.push_back({labels[index], model});
        }
        if (!address_ && !remoteModel_.empty()) throw UsageError("--remote-model needs --remote.");
        if (!address_) return columns;
        const ask::Endpoint endpoint(*address_, remoteModel_, environment(keyVariable).value_or(""));
        if (endpoint.exposesKey())
            fmt::print(stderr, "With http://, others on the network can read the key.\n");
        columns.push_back({endpoint.label(), endpoint});
        return columns;
    }

    ask::Round askAndShow(const ask::Round& round) const {
        const TerminalProgress terminal;
        if (json || ask::isSuite(round)) return ask::askAll(round, {}, terminal.progress());
        ReplyPrinter printer(round, terminal);
        const auto onAnswer = [&](size_t column, size_t, const ask::Answer& answer) {
            printer.take(column, answer);
        };
        return ask::askAll(round, onAnswer, {.stop = terminal.progress().stop});
    }

    static void printOutcome(const ask::Round& round, const compare::Section& section) {
        if (ask::isSuite(round)) return printSection(section);
        for (size_t column = 1; column < round.columns.size(); ++column) {
            const std::string remarks = ask::remarksOn(round, column);
            if (!remarks.empty() && round.answers[column].front().complete())
                fmt::print("{}: {}\n", printable(round.columns[column].label), printable(remarks));
        }
    }

    /// A failed check is a result, but a missing answer is a failure.
    static void throwIfUnanswered(const ask::Round& round) {
        for (size_t column = 0; column < round.columns.size(); ++column) {
            for (const ask::Answer& answer : round.answers[column]) {
                if (answer.ending == ask::Ending::Stopped) throw Cancelled();
                if (!answer.complete())
                    throw Error("{} did not answer: {}", round.columns[column].label, answer.failure);
            }
        }
    }

    CompareFlags flags_;
    std::vector<std::string> names_;
    std::string prompt_;
    std::string system_;
    std::string suitePath_;
    std::optional<std::string> address_;
    std::string remoteModel_;
    std::string template_;
    std::optional<float> temperature_;
    ask::Settings settings_;
};

const Registration<Ask> registration("ask", "Put a prompt or a suite to several variants");

}  // namespace
}  // namespace qs::cli
