#include "library/starter.h"

#include <algorithm>
#include <array>

#include "base/append_file.h"
#include "base/system.h"
#include "convert/convert.h"
#include "library/snapshot.h"

namespace qs::library {
namespace {

namespace fs = std::filesystem;

constexpr std::array starterTypes = {quant::Type::F16, quant::Type::Q8_0, quant::Type::Q4_0};

fs::path starterPath(quant::Type type) {
    const std::string model = fs::path(starterRepository).filename();
    return dataFolder() / "starter" / fmt::format("{}-{}.gguf", model, quant::info(type).name);
}

std::vector<fs::path> starterPaths() {
    std::vector<fs::path> paths(starterTypes.size());
    std::transform(starterTypes.begin(), starterTypes.end(), paths.begin(), starterPath);
    return paths;
}

/// Files are renamed into place when whole, so one that exists is finished.
bool isMade(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

}  // namespace

std::vector<fs::path> existingStarter() {
    std::vector<fs::path> paths = starterPaths();
    if (!std::all_of(paths.begin(), paths.end(), isMade)) paths.clear();
    return paths;
}

std::vector<fs::path> makeStarter(const Progress& progress) {
    if (auto paths = existingStarter(); !paths.empty()) return paths;
    makeFolders(starterPaths().front().parent_path());
    const fs::path source = fetchSnapshot(HubSettings::fromEnvironment(), starterRepository,
                                          {"config.json", "generation_config.json", "tokenizer_config.json",
                                           "tokenizer.json", "model.safetensors"},
                                          progress);
    // Without a penalty, a model this small often repeats itself until the context is full.
    gguf::Metadata sampling;
    sampling.set("general.sampling.penalty_repeat", gguf::Value::scalar(1.1F));
    for (const quant::Type type : starterTypes) {
        if (!isMade(starterPath(type)))
            convert::convertFolder(source, starterPath(type), type, progress, sampling);
    }
    return starterPaths();
}

}  // namespace qs::library
