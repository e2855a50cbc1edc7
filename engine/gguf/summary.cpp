#include "gguf/summary.h"

#include <algorithm>
#include <array>
#include <map>

#include "gguf/layout.h"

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

/// Empty unless the key holds one integer that could be a count.
std::optional<uint64_t> statedCount(const Metadata& metadata, const std::string& key) {
    const Value* value = metadata.find(key);
    if (!value || value->isArray() || !value->holdsIntegers()) return std::nullopt;
    const double count = value->number();
    if (count < 0 || count > static_cast<double>(maxExtent)) return std::nullopt;
    return static_cast<uint64_t>(count);
}

std::string_view statedRecipe(const Metadata& metadata) {
    const uint64_t id = statedCount(metadata, "general.file_type").value_or(recipes.size());
    return id < recipes.size() ? recipes[id] : std::string_view();
}

/// Stops at the largest value, which the shapes of a damaged file can pass.
void addTo(uint64_t& total, uint64_t amount) {
    total += std::min(amount, UINT64_MAX - total);
}

void addTo(Share& share, const Tensor& tensor) {
    ++share.tensors;
    addTo(share.weights, tensor.elements());
    addTo(share.bytes, tensor.bytes);
}

template <class Key, class Item>
std::vector<Item> largestFirst(const std::map<Key, Item>& shares) {
    std::vector<Item> sorted;
    sorted.reserve(shares.size());
    for (const auto& [key, share] : shares) sorted.push_back(share);
    std::stable_sort(sorted.begin(), sorted.end(), [](auto& a, auto& b) { return a.bytes > b.bytes; });
    return sorted;
}

void countBytes(const File& file, const Structure& structure, Summary& summary) {
    std::map<std::string_view, TypeShare> types;
    std::map<Part, PartShare> parts;
    double sizedWeights = 0;
    for (size_t index = 0; index < file.tensors().size(); ++index) {
        const Tensor& tensor = file.tensors()[index];
        const Part part = structure.places[index].part;
        if (!types.contains(tensor.typeName))
            types[tensor.typeName] = {{tensor.typeName}, tensor.bitsPerWeight()};
        if (!parts.contains(part)) parts[part] = {{partName(part)}, part};
        addTo(types[tensor.typeName], tensor);
        addTo(parts[part], tensor);
        addTo(summary.weights, tensor.elements());
        addTo(summary.tensorBytes, tensor.bytes);
        if (tensor.bytes > 0) sizedWeights += static_cast<double>(tensor.elements());
    }
    if (sizedWeights > 0)
        summary.bitsPerWeight = 8.0 * static_cast<double>(summary.tensorBytes) / sizedWeights;
    summary.byType = largestFirst(types);
    summary.byPart = largestFirst(parts);
}

uint64_t expertsByName(const Structure& structure) {
    uint64_t most = 0;
    for (const Place& place : structure.places) {
        most = std::max({most, place.experts, static_cast<uint64_t>(int64_t{place.expert} + 1)});
    }
    return most;
}

uint64_t countActiveWeights(const File& file, const Structure& structure, const Summary& summary) {
    if (file.kind() != Kind::Model) return 0;
    uint64_t active = 0;
    uint64_t inSeparateExperts = 0;
    const auto usedOf = [&](uint64_t weights, uint64_t experts) {
        return weights / experts * std::min(summary.expertsUsed, experts);
    };
    for (size_t index = 0; index < file.tensors().size(); ++index) {
        const Place& place = structure.places[index];
        const uint64_t weights = file.tensors()[index].elements();
        if ((place.experts > 0 || place.expert >= 0) && summary.expertsUsed == 0) return 0;
        if (place.expert >= 0) {
            addTo(inSeparateExperts, weights);
        } else {
            addTo(active, place.experts > 0 ? usedOf(weights, place.experts) : weights);
        }
    }
    if (inSeparateExperts > 0) addTo(active, usedOf(inSeparateExperts, summary.experts));
    return active;
}

}  // namespace

Summary summarize(const File& file, const Structure& structure) {
    const Metadata& metadata = file.metadata();
    Summary summary;
    summary.name = metadata.label("general.name");
    if (summary.name.empty()) summary.name = file.fileName();
    summary.architecture = metadata.label("general.architecture");
    countBytes(file, structure, summary);
    summary.recipe = statedRecipe(metadata);
    if (summary.recipe.empty() && !summary.byType.empty()) summary.recipe = summary.byType.front().name;

    const auto stated = [&](const char* key) {
        return statedCount(metadata, summary.architecture + key).value_or(0);
    };
    summary.layers = stated(".block_count");
    if (summary.layers == 0) {
        for (const Stack& stack : structure.stacks) summary.layers += stack.layers.size();
    }
    summary.context = stated(".context_length");
    summary.experts = stated(".expert_count");
    if (summary.experts == 0) summary.experts = expertsByName(structure);
    summary.expertsUsed = std::min(stated(".expert_used_count"), summary.experts);
    summary.activeWeights = countActiveWeights(file, structure, summary);
    return summary;
}

Summary summarize(const File& file) {
    return summarize(file, structureOf(file));
}

std::string shapeText(const Tensor& tensor) {
    std::string text;
    for (const uint64_t dimension : tensor.shape)
        text.append(text.empty() ? "" : " x ").append(std::to_string(dimension));
    return text.empty() ? "1" : text;
}

}  // namespace qs::gguf
