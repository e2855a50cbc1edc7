#include "quantize/write.h"

#include "base/strings.h"

namespace qs::quantize {
namespace {

std::string_view withoutShardNumber(std::string_view stem) {
    constexpr size_t length = std::string_view("-00001-of-00003").size();
    const bool isShard = stem.size() > length && stem.substr(stem.size() - length + 6).starts_with("-of-");
    return isShard ? stem.substr(0, stem.size() - length) : stem;
}

std::string_view withoutPrecision(std::string_view stem) {
    const size_t mark = stem.find_last_of("-.");
    if (mark == 0 || mark == stem.npos) return stem;
    const std::string last = lowerCase(std::string(stem.substr(mark + 1)));
    return findRecipe(last) || quant::findType(last) || last == "fp16" ? stem.substr(0, mark) : stem;
}

}  // namespace

std::filesystem::path pathFor(const std::filesystem::path& model, std::string_view planName) {
    const std::filesystem::path stem =
        lowerCase(model.extension()) == ".gguf" ? model.stem() : model.filename();
    return model.parent_path() /
           fmt::format("{}-{}.gguf", withoutPrecision(withoutShardNumber(stem.native())), planName);
}

}  // namespace qs::quantize
