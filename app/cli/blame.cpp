#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "cli/compare_flags.h"
#include "cli/terminal.h"
#include "compare/mix.h"

namespace qs::cli {
namespace {

constexpr size_t tensorsListed = 20;
/// A mix is scored as `compare --chunks 8` would.
constexpr int mixChunks = 8;

class Blame : public Command {
public:
    std::vector<Argument> arguments() override {
        return flags_.with(
            settings_.chunkTokens,
            {{"VARIANT", &variant_, "The file to find the faults of, as FILE or FILE@CACHE", true},
             {"--chunks", &settings_.chunks, "Chunks to swap on, spread over the text (default: 2)"},
             {"--all", &settings_.thorough, "Swap and list every tensor, not only those of the worst layers"},
             {"--from", &donor_, "The file that repairs come from (default: the reference)"},
             {"--tokens", &parting_.before,
              "Blame one token in place of a text: the ids before it, as 1,2,3"},
             {"--wanted", &wanted_, "With --tokens: the id that the reference chose next"},
             {"--chosen", &chosen_, "With --tokens: the id that the variant chose"},
             {"--save", &mixPath_, "Write the variant with the best repairs as a GGUF file"},
             {"--add-bytes", &addedBytes_,
              "The most that repairs may add to it (default: a tenth of its size)"}});
    }

    void run() override {
        settings_.context = flags_.engine.checked();
        settings_.preTokenizer = flags_.preTokenizer;
        if (parting_.before.empty() == wanted_.has_value() || wanted_.has_value() != chosen_.has_value())
            throw UsageError("--tokens, --wanted and --chosen go together.");
        compare::Variants variants = {flags_.open(flags_.engine.path), flags_.open(variant_)};
        if (!donor_.empty()) {
            settings_.donor = gguf::File::open(donor_);
            variants.push_back({settings_.donor});
        }
        compare::requireVariants(variants);
        flags_.checkReports(variants);
        if (!mixPath_.empty()) flags_.checkOutput(variants, mixPath_);
        const compare::SampleText text = flags_.text();

        const compare::Blame blame = search(variants, text);
        if (!blame.finished && blame.tensors.empty()) throw Cancelled();
        const auto facts =
            compare::factsOf(variants, settings_.context, runtime::surveyMachine(settings_.context));
        const compare::Section section = compare::blameSection(facts[1].label, blame, settings_);
        Json result = section.data->at("blame").at(0);
        if (!json) printShortened(section);
        if (!mixPath_.empty() && blame.finished) result["mix"] = saveMix(variants, blame, text);
        if (json) printJson(result);
        flags_.writeReports(variants, facts, {section});
        if (mixPath_.empty()) return;
        if (!blame.finished) throw Error("The search was stopped, so {} was not written.", mixPath_);
        if (result["mix"].is_null())
            throw Error(
                "No repair was found within the allowed size, so {} was not written. See --add-bytes.",
                mixPath_);
    }

private:
    compare::Blame search(const compare::Variants& variants, const compare::SampleText& text) {
        const TerminalProgress terminal;
        if (!wanted_ || !chosen_)
            return compare::blameText(variants[0], variants[1], text, settings_, {}, terminal.progress());
        parting_.wanted = *wanted_;
        parting_.chosen = *chosen_;
        return compare::blameParting(variants[0], variants[1], parting_, settings_, {}, terminal.progress());
    }

    void printShortened(compare::Section section) const {
        if (!settings_.thorough && section.table.size() > tensorsListed + 1) {
            section.paragraphs.insert(section.paragraphs.begin(),
                                      message("These are the first {} of {} tensors; --json has all.",
                                              tensorsListed, section.table.size() - 1));
            section.table.resize(tensorsListed + 1);
        }
        printSection(section);
    }

    /// Scores the mix in memory, then writes it. Null if there is no repair to make.
    Json saveMix(const compare::Variants& variants, const compare::Blame& blame,
                 const compare::SampleText& text) const {
        const compare::Variant& variant = variants[1];
        const auto repairs =
            compare::repairsWithin(blame.repairs, addedBytes_.value_or(variant.file->fileBytes() / 10));
        if (repairs.empty()) return nullptr;
        const compare::Variant mix =
            compare::mixOf(variant, settings_.donor ? *settings_.donor : *variants[0].file, repairs);
        const compare::Variants scored = {variants[0], variant, mix};
        const compare::QualitySettings settings = {.chunks = mixChunks,
                                                   .context = settings_.context,
                                                   .measuresSpeed = false,
                                                   .preTokenizer = settings_.preTokenizer};
        const TerminalProgress terminal;
        const compare::Comparison comparison =
            compare::measureQuality(scored, text, settings, {}, terminal.progress());
        compare::saveMix(*mix.file, mixPath_, terminal.progress());
        terminal.clear();

        compare::Section section = compare::qualitySection(
            compare::factsOf(scored, settings.context, runtime::surveyMachine(settings.context)), comparison,
            text, settings);
        section.paragraphs = {message("Wrote {}, with {}.", mixPath_,
                                      joinNames(repairs, std::mem_fn(&compare::Repair::label)))};
        if (!json) {
            fmt::print("\n");
            printSection(section);
        }
        Json result = {{"path", mixPath_}, {"repairs", Json::array()}};
        for (const compare::Repair& repair : repairs) result["repairs"].push_back(repair.label);
        result.update(section.data->at("variants").back());
        result.update(
            {{"bytes", std::filesystem::file_size(mixPath_)}, {"settings", section.data->at("settings")}});
        return result;
    }

    CompareFlags flags_;
    std::string variant_;
    std::string donor_;
    std::string mixPath_;
    std::optional<uint64_t> addedBytes_;
    compare::BlameSettings settings_;
    compare::Parting parting_;
    std::optional<int> wanted_;
    std::optional<int> chosen_;
};

const Registration<Blame> registration("blame", "Find the tensors that cost a variant most, and repair them");

}  // namespace
}  // namespace qs::cli
