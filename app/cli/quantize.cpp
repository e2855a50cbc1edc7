#include <nlohmann/json.hpp>
#include <ranges>

#include "base/output_file.h"
#include "base/strings.h"
#include "base/units.h"
#include "cli/engine_flags.h"
#include "cli/file_plans.h"
#include "cli/plan_report.h"
#include "cli/terminal.h"
#include "quantize/fit.h"

namespace qs::cli {
namespace {

namespace fs = std::filesystem;
using quantize::Output;
using quantize::Recipe;
using File = std::shared_ptr<const gguf::File>;

std::string recipeNames() {
    return joinNames(quantize::allRecipes(), [](const Recipe& recipe) { return recipe.name; });
}

quantize::Override parseOverride(const std::string& text) {
    const size_t mark = text.rfind('=');
    const quant::TypeInfo* type = mark == text.npos ? nullptr : quant::findType(text.substr(mark + 1));
    if (mark == 0 || !type) {
        throw UsageError(
            "--tensor-type takes PATTERN=TYPE, such as ffn_down=Q6_K, not '{}'. The types are {}.", text,
            joinNames(quantize::targetTypes(), [](auto one) { return quant::info(one).name; }));
    }
    return {text.substr(0, mark), type->type};
}

void warn(const std::vector<std::string>& notices, const std::string& prefix = {}) {
    std::fflush(stdout);
    for (const std::string& notice : notices) fmt::print(stderr, "{}{}\n", prefix, printable(notice));
}

class Quantize : public Command {
public:
    std::vector<Argument> arguments() override {
        std::vector<Argument> all = {
            {"IN", &engine_.path, "A GGUF model, best in F16 or BF16", true},
            {"OUT", &output_, "The file to write, or a folder. With several recipes, each adds its name",
             true},
            {"RECIPE", &recipes_, "One or more of " + recipeNames()},
            {"--imatrix", &importancePath_, "An importance matrix of this model"},
            {"--tensor-type", &overrides_,
             "PATTERN=TYPE gives that type to tensors whose names match the regular expression; may be "
             "repeated"},
            {"--dry-run", &dryRun_, "Show the size and each tensor's type, and write nothing"},
            {"--size", &size_,
             "In place of a recipe: lose the least within this many bytes, or 4.5GB, 700MiB"},
            {"--fit-gpu", &fitsGpu_, "In place of a recipe: lose the least with all layers on the GPU at -c"},
            {"--text", &textPath_, "A UTF-8 file to measure a fit on (default: the bundled text)"},
            {"--pre", &preTokenizer_, "A pre-tokenizer to measure a fit with, in place of the file's"}};
        const auto wanted = std::to_array<Argument::Target>(
            {&engine_.context.threads, &engine_.context.length, &engine_.context.batch, &engine_.gpuLayers,
             &engine_.context.device, &engine_.cacheType});
        for (const Argument& flag : engine_.with({})) {
            if (std::ranges::contains(wanted, flag.target)) all.push_back(flag);
        }
        return all;
    }

    void run() override {
        const runtime::ContextOptions context = engine_.checked();
        const std::vector<const Recipe*> recipes = chosenRecipes();
        const std::optional<uint64_t> size =
            size_.transform([](const std::string& text) { return sizeIn(text, "--size"); });
        quantize::PlanOptions options = {.importancePath = importancePath_};
        for (const std::string& text : overrides_) options.overrides.push_back(parseOverride(text));

        if (std::error_code absent; fs::exists(fs::path(engine_.path) / "config.json", absent))
            throw Error("{} is a Hugging Face folder. Make a GGUF file of it with the convert command first.",
                        engine_.path);
        const File file = gguf::File::open(engine_.path);
        const quantize::Source source = quantize::sourceOf(*file);
        if (!importancePath_.empty())
            options.importance =
                std::make_shared<quantize::Importance>(quantize::readImportance(importancePath_));
        std::vector<Output> outputs;
        outputs.reserve(recipes.size());
        for (const Recipe* recipe : recipes)
            outputs.push_back(
                {quantize::makePlan(source, *recipe, options), pathOf(*file, recipe->name, recipes.size())});
        if (recipes.empty()) outputs.push_back(fit(file, size, options, context));

        if (dryRun_) return show(*file, outputs);
        write(*file, outputs, context.threads);
    }

private:
    std::vector<const Recipe*> chosenRecipes() const {
        std::vector<const Recipe*> recipes;
        for (const std::string& list : recipes_) {
            for (const auto word : std::views::split(list, ',')) {
                const std::string_view name(word);
                const Recipe* recipe = quantize::findRecipe(name);
                if (!recipe)
                    throw UsageError("There is no recipe '{}'. Choose from {}.", name, recipeNames());
                if (!std::ranges::contains(recipes, recipe)) recipes.push_back(recipe);
            }
        }
        if (std::ranges::count(std::array{!recipes.empty(), size_.has_value(), fitsGpu_}, true) != 1)
            throw UsageError("Give recipes, or --size, or --fit-gpu. The recipes are {}.", recipeNames());
        if (!recipes.empty() && !textPath_.empty())
            throw UsageError(
                "--text is for --size and --fit-gpu. For a recipe, give it to the imatrix command.");
        return recipes;
    }

    fs::path pathOf(const gguf::File& file, std::string_view planName, size_t plans) const {
        const fs::path output = output_;
        std::error_code absent;
        if (fs::is_directory(output, absent) || !output.has_filename())
            return output / quantize::pathFor(file.fileName(), planName).filename();
        return plans == 1 ? output : quantize::pathFor(output, planName);
    }

    Output fit(const File& file, std::optional<uint64_t> size, const quantize::PlanOptions& options,
               const runtime::ContextOptions& context) {
        const quantize::FitTarget target =
            size ? quantize::FitTarget(*size) : quantize::GpuTarget{runtime::surveyMachine(), context};
        quantize::requireReachable(file, target, options);
        const fs::path path = pathOf(*file, "fit", 1);
        if (!dryRun_) {
            // Measuring takes minutes, so a path that cannot be written is refused first.
            file->refuseToOverwrite(path);
            for (const std::string& input : {importancePath_, textPath_}) refuseToOverwrite(input, path);
            OutputSet neverCommitted;
            neverCommitted.add(path, std::min(size.value_or(0), file->fileBytes()));
        }
        const quantize::FitMeasurement measurement = quantize::measureForFit(
            file,
            {options, textPath_.empty() ? compare::bundledText() : compare::readSampleText(textPath_),
             context, preTokenizer_},
            TerminalProgress().progress());
        warn(measurement.notices);
        Output output = {quantize::planFit(measurement, target), path};
        divergence_ = quantize::expectedDivergence(measurement, output.plan);
        return output;
    }

    void show(const gguf::File& file, const std::vector<Output>& outputs) const {
        if (json) return printResults(outputs, {});
        for (const Output& output : outputs) {
            if (&output != &outputs.front()) fmt::print("\n");
            printPlan(file, output);
            warn(output.plan.notices());
            if (const std::string problem = output.plan.problem(); !problem.empty()) warn({problem});
        }
        printDivergence();
    }

    void write(const gguf::File& file, const std::vector<Output>& outputs, int threads) const {
        for (const Output& output : outputs) {
            const std::string problem = output.plan.problem();
            if (!problem.empty() && !output.plan.importance)
                throw Error("{} Make one with the imatrix command, and give it as --imatrix.", problem);
        }
        for (const Output& output : outputs)
            warn(output.plan.notices(), outputs.size() > 1 ? output.plan.name + ": " : "");
        const auto written = quantize::writePlans(file, outputs, threads, TerminalProgress().progress());
        if (json) return printResults(outputs, written);
        for (const auto& [output, result] : std::views::zip(outputs, written)) {
            const auto& [plan, path] = output;
            fmt::print("Wrote {}: {}, {}, {:.2f} bits a weight, weight error {:.2f}%\n",
                       printable(path.string()), plan.name, formatBytes(result.bytes), plan.bitsPerWeight(),
                       100 * result.weightError);
        }
        printDivergence();
    }

    void printResults(const std::vector<Output>& outputs,
                      const std::vector<quantize::Written>& written) const {
        Json results = Json::array();
        for (size_t index = 0; index < outputs.size(); ++index) {
            Json result = planJson(outputs[index]);
            if (!dryRun_) result["weight_error"] = written[index].weightError;
            if (divergence_) result["expected_kld"] = *divergence_;
            results.push_back(std::move(result));
        }
        printJson({{"dry_run", dryRun_}, {"outputs", std::move(results)}});
    }

    void printDivergence() const {
        if (divergence_)
            fmt::print("Expected mean KL divergence on the measured text: {:.3g}\n", *divergence_);
    }

    EngineFlags engine_;
    std::string output_;
    std::vector<std::string> recipes_;
    std::string importancePath_;
    std::vector<std::string> overrides_;
    bool dryRun_ = false;
    std::optional<std::string> size_;
    bool fitsGpu_ = false;
    std::string textPath_;
    std::string preTokenizer_;
    std::optional<double> divergence_;  ///< Of a fit.
};

const Registration<Quantize> registration("quantize",
                                          "Make a smaller model, by recipe or to fit a size or a GPU");

}  // namespace
}  // namespace qs::cli
