#include "compare/headers.h"

#include <algorithm>
#include <unordered_set>

#include "base/utf8.h"

namespace qs::compare {
namespace {

constexpr size_t previewBytes = 120;
/// Of a long value, this much before the first difference is shown.
constexpr size_t leadBytes = 20;

/// Each name that any variant has, in the order they are first met, whose item is not the same in all.
/// `find` gives a file's item or null, and `describe` one item's text beside all the items.
template <class Items, class NameOf, class Find, class Same, class Describe>
std::vector<Difference> differences(const Variants& variants, Items itemsOf, NameOf nameOf, Find find,
                                    Same same, Describe describe) {
    std::vector<Difference> all;
    std::unordered_set<std::string> seen;
    for (const Variant& owner : variants) {
        for (const auto& own : itemsOf(*owner.file)) {
            const std::string& name = std::invoke(nameOf, own);
            if (!seen.insert(name).second) continue;
            std::vector<decltype(find(*owner.file, name))> items;
            for (const Variant& variant : variants) items.push_back(find(*variant.file, name));
            if (std::ranges::all_of(items,
                                    [&](auto* item) { return item && items[0] && same(*item, *items[0]); }))
                continue;
            Difference& difference = all.emplace_back(Difference{name, {}});
            for (const auto* item : items)
                difference.values.push_back(item ? std::optional(describe(*item, items)) : std::nullopt);
        }
    }
    return all;
}

std::string describeTensor(const gguf::Tensor& tensor, const std::vector<const gguf::Tensor*>& all) {
    const auto isOtherShape = [&](const gguf::Tensor* other) {
        return other && other->shape != tensor.shape;
    };
    return std::ranges::any_of(all, isOtherShape)
               ? fmt::format("{} {}", tensor.typeName, gguf::shapeText(tensor))
               : tensor.typeName;
}

std::string describeValue(const gguf::Value& value, const std::vector<const gguf::Value*>& all) {
    std::string text = value.preview(std::string::npos - 1);
    size_t shared = std::string::npos;
    bool typesDiffer = false;
    for (const gguf::Value* other : all) {
        if (!other || *other == value) continue;
        typesDiffer |= other->typeText() != value.typeText();
        const std::string otherText = other->preview(std::string::npos - 1);
        shared = std::min<size_t>(shared, std::ranges::mismatch(text, otherText).in1 - text.begin());
    }
    if (text.size() > previewBytes && shared != std::string::npos && shared > leadBytes) {
        size_t start = shared - leadBytes;
        while (continuesCharacter(text[start])) ++start;
        text = "…" + text.substr(start);
    }
    text = gguf::Value::scalar(text).preview(previewBytes);
    return typesDiffer ? fmt::format("{} {}", value.typeText(), text) : text;
}

}  // namespace

std::vector<Facts> factsOf(const Variants& variants, const runtime::ContextOptions& options,
                           const runtime::Machine& machine) {
    const std::vector<std::string> labels = labelsOf(variants);
    std::vector<Facts> all(variants.size());
    for (size_t index = 0; index < variants.size(); ++index) {
        const Variant& variant = variants[index];
        Facts& facts = all[index];
        facts.label = labels[index];
        facts.bytes = variant.file->fileBytes();
        facts.summary = gguf::summarize(*variant.file);
        facts.obstacles = obstaclesBetween(variants.front(), variant);
        runtime::ContextOptions own = options;
        own.cache = variant.cache;
        try {
            facts.budget = runtime::Budgeter(variant.file).plan(own, machine);
        } catch (const Error& error) {
            facts.whyNoBudget = error.what();
        }
    }
    return all;
}

std::vector<Difference> typeDifferences(const Variants& variants) {
    return differences(
        variants, std::mem_fn(&gguf::File::tensors), &gguf::Tensor::name,
        [](const gguf::File& file, const std::string& name) { return file.find(name); },
        [](const gguf::Tensor& a, const gguf::Tensor& b) {
            return a.typeId == b.typeId && a.shape == b.shape;
        },
        describeTensor);
}

std::vector<Difference> metadataDifferences(const Variants& variants) {
    return differences(
        variants, [](const gguf::File& file) -> auto& { return file.metadata().entries(); },
        &std::pair<std::string, gguf::Value>::first,
        [](const gguf::File& file, const std::string& key) { return file.metadata().find(key); },
        std::equal_to(), describeValue);
}

}  // namespace qs::compare
