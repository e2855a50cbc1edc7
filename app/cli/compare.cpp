#include <nlohmann/json.hpp>

#include "base/system.h"
#include "cli/compare_flags.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

/// The file and its siblings, with the most precise first.
compare::Variants withSiblings(const compare::Variant& given) {
    compare::requireModel(*given.file);
    compare::Variants variants = {given};
    for (const auto& sibling : compare::findSiblings(*given.file, TerminalProgress().progress()))
        variants.push_back({sibling, given.cache});
    if (variants.size() == 1)
        throw Error("The folder of {} holds no other variant of that model. Name one.",
                    given.file->path().string());
    if (variants.size() > compare::maxVariants) {
        throw Error("The folder of {} holds {} variants. Name up to {} of them, the reference first.",
                    given.file->path().string(), variants.size(), compare::maxVariants);
    }
    const auto best = variants.begin() + compare::mostPrecise(variants);
    std::rotate(variants.begin(), best, best + 1);
    return variants;
}

void showEarlyFigures(const std::vector<compare::Facts>& facts, const compare::Comparison& comparison) {
    std::string line =
        fmt::format("KL divergence after {} of {} chunks:", comparison.chunksDone, comparison.chunks);
    for (size_t index = 1; index < facts.size(); ++index) {
        if (const auto& quality = comparison.variants[index].quality)
            line += fmt::format("  {} {:.4f}", facts[index].label, quality->divergence.mean);
    }
    fmt::print(stderr, "{}\n", printable(line));
}

class Compare : public Command {
public:
    std::vector<Argument> arguments() override {
        return flags_.with(
            settings_.chunkTokens,
            {{"VARIANT", &names_,
              "Up to seven files, each FILE or FILE@CACHE (default: the variants in REFERENCE's folder)"},
             {"--chunks", &settings_.chunks, "Score at most this many chunks (default: the whole text)"},
             {"--fit-context", &flags_.engine.context.length,
              "The context that a variant must fit with (default: the model's, up to 8192)"},
             {"--no-speed", &skipsSpeed_, "Do not time the variants"},
             {"--fresh", &fresh_, "Measure again, even what was kept"}});
    }

    void run() override {
        settings_.context = flags_.engine.checked();
        settings_.preTokenizer = flags_.preTokenizer;
        settings_.measuresSpeed = !skipsSpeed_;
        settings_.usesKept = !fresh_;
        if (names_.size() >= compare::maxVariants)
            throw UsageError("Name at most {} variants after the reference.", compare::maxVariants - 1);
        compare::Variants variants = {flags_.open(flags_.engine.path)};
        for (const std::string& name : names_) variants.push_back(flags_.open(name));
        if (names_.empty()) variants = withSiblings(variants[0]);
        compare::requireVariants(variants);
        flags_.checkReports(variants);
        const compare::SampleText text = flags_.text();
        const auto facts =
            compare::factsOf(variants, settings_.context, runtime::surveyMachine(settings_.context));
        if (std::all_of(facts.begin() + 1, facts.end(),
                        [](auto& one) { return !one.obstacles.quality.empty(); }))
            throw Error("{} `diff` compares what weights they share.", facts[1].obstacles.quality);

        const compare::Comparison comparison = measure(variants, facts, text);
        if (comparison.chunksDone == 0) throw Cancelled();
        const compare::Section quality = compare::qualitySection(facts, comparison, text, settings_);
        print(variants, compare::headersSection(facts), quality);
        if (!flags_.reports.empty()) writeReports(variants, facts, quality);
    }

private:
    compare::Comparison measure(const compare::Variants& variants, const std::vector<compare::Facts>& facts,
                                const compare::SampleText& text) const {
        const TerminalProgress terminal;
        int shown = 0;
        const auto onUpdate = [&](const compare::Comparison& early) {
            if (!isTerminal(stderr) || std::exchange(shown, early.chunksDone) == early.chunksDone) return;
            terminal.clear();
            showEarlyFigures(facts, early);
        };
        return compare::measureQuality(variants, text, settings_, onUpdate, terminal.progress());
    }

    void print(const compare::Variants& variants, const compare::Section& headers,
               const compare::Section& quality) const {
        if (!json) {
            printSection(headers);
            return printSection(quality);
        }
        Json result = *quality.data;
        for (size_t index = 0; index < variants.size(); ++index) {
            Json& entry = index == 0 ? result["reference"] : result["variants"][index - 1];
            Json whole = {{"path", variants[index].file->path().string()}};
            whole.update(headers.data->at("headers").at(index));
            whole.update(entry);
            entry = whole;
        }
        printJson(result);
    }

    void writeReports(const compare::Variants& variants, const std::vector<compare::Facts>& facts,
                      const compare::Section& quality) const {
        std::vector<compare::Section> sections = {quality};
        for (size_t index = 1; index < variants.size(); ++index) {
            sections.push_back(compare::weightsSection(
                facts[index].label, compare::diffWeights(*variants[0].file, *variants[index].file,
                                                         TerminalProgress().progress())));
        }
        flags_.writeReports(variants, facts, sections);
    }

    CompareFlags flags_;
    std::vector<std::string> names_;
    compare::QualitySettings settings_;
    bool skipsSpeed_ = false;
    bool fresh_ = false;
};

const Registration<Compare> registration("compare", "Measure what variants lose against a reference");

}  // namespace
}  // namespace qs::cli
