#include "library/starter.h"

#include <array>

#include "base/append_file.h"
#include "base/system.h"
#include "convert/convert.h"
#include "library/snapshot.h"
#include "quantize/write.h"

namespace qs::library {
namespace {

namespace fs = std::filesystem;

constexpr std::array convertedTypes = {quant::Type::F16, quant::Type::Q8_0, quant::Type::Q4_0};
constexpr std::string_view quantizedRecipe = "Q4_K_M";
static_assert(convertedTypes.size() + 1 == starterFiles);

fs::path starterPath(std::string_view recipe) {
    const std::string model = fs::path(starterRepository).filename();
    return dataFolder() / "starter" / fmt::format("{}-{}.gguf", model, recipe);
}

fs::path starterPath(quant::Type type) {
    return starterPath(quant::info(type).name);
}

/// Files are renamed into place when whole, so one that exists is finished.
bool isMade(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

void downloadAndConvert(const Progress& progress) {
    makeFolders(starterPath(quantizedRecipe).parent_path());
    const fs::path source = fetchSnapshot(HubSettings::fromEnvironment(), starterRepository,
                                          {"config.json", "generation_config.json", "tokenizer_config.json",
                                           "tokenizer.json", "model.safetensors"},
                                          progress);
    // Without a penalty, a model this small often repeats itself until the context is full.
    gguf::Metadata sampling;
    sampling.set("general.sampling.penalty_repeat", gguf::Value::scalar(1.1F));
    for (const quant::Type type : convertedTypes) {
        if (!isMade(starterPath(type)))
            convert::convertFolder(source, starterPath(type), type, progress, sampling);
    }
}

}  // namespace

std::vector<fs::path> existingStarter() {
    std::vector<fs::path> paths;
    for (const quant::Type type : convertedTypes) {
        if (!isMade(paths.emplace_back(starterPath(type)))) return {};
    }
    if (isMade(starterPath(quantizedRecipe))) paths.push_back(starterPath(quantizedRecipe));
    return paths;
}

std::vector<fs::path> makeStarter(const Progress& progress) {
    if (existingStarter().empty()) downloadAndConvert(progress);
    if (const fs::path path = starterPath(quantizedRecipe); !isMade(path)) {
        const auto exact = gguf::File::open(starterPath(quant::Type::F16));
        const auto plan =
            quantize::makePlan(quantize::sourceOf(*exact), *quantize::findRecipe(quantizedRecipe));
        quantize::writePlans(*exact, {{plan, path}}, 0, progress);
    }
    return existingStarter();
}

}  // namespace qs::library
