#include "gguf/summary.h"

#include <algorithm>
#include <array>
#include <map>

namespace qs::gguf {
namespace {

/// By general.file_type, which numbers recipes and not tensor types. The gaps are retired numbers.
// clang-format off
constexpr auto recipes = std::to_array<std::string_view>({
    "F32", "F16", "Q4_0", "Q4_1", "", "", "", "Q8_0", "Q5_0", "Q5_1",
    "Q2_K", "Q3_K_S", "Q3_K_M", "Q3_K_L", "Q4_K_S", "Q4_K_M", "Q5_K_S", "Q5_K_M", "Q6_K", "IQ2_XXS",
    "IQ2_XS", "Q2_K_S", "IQ3_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S", "IQ3_M", "IQ2_S", "IQ2_M",
    "IQ4_XS", "IQ1_M", "BF16", "", "", "", "TQ1_0", "TQ2_0", "MXFP4_MOE", "NVFP4",
    "Q1_0", "Q2_0", "F8_E4M3",
});
// clang-format on

std::string_view statedRecipe(const Metadata& metadata) {
    const Value* value = metadata.find("general.file_type");
    if (!value || value->isArray() || !value->holdsIntegers()) return {};
    const double id = value->number();
    return id >= 0 && id < recipes.size() ? recipes[static_cast<size_t>(id)] : std::string_view();
}

std::string_view largestType(const File& file) {
    std::map<std::string_view, uint64_t> bytes;
    for (const Tensor& tensor : file.tensors()) bytes[tensor.typeName] += tensor.bytes;
    const auto largest =
        std::max_element(bytes.begin(), bytes.end(), [](auto& a, auto& b) { return a.second < b.second; });
    return largest == bytes.end() ? std::string_view() : largest->first;
}

}  // namespace

Summary summarize(const File& file) {
    Summary summary;
    summary.name = file.metadata().label("general.name");
    if (summary.name.empty()) summary.name = file.path().filename().string();
    summary.architecture = file.metadata().label("general.architecture");
    summary.recipe = statedRecipe(file.metadata());
    if (summary.recipe.empty()) summary.recipe = largestType(file);
    for (const Tensor& tensor : file.tensors()) {
        summary.weights += tensor.elements();
        summary.tensorBytes += tensor.bytes;
    }
    if (summary.weights > 0) summary.bitsPerWeight = 8.0 * summary.tensorBytes / summary.weights;
    return summary;
}

std::string shapeText(const Tensor& tensor) {
    std::string text;
    for (const uint64_t dimension : tensor.shape)
        text.append(text.empty() ? "" : " x ").append(std::to_string(dimension));
    return text.empty() ? "1" : text;
}

}  // namespace qs::gguf
