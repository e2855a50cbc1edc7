#include "compare/variant.h"

#include <algorithm>

#include "compare/likeness.h"
#include "gguf/summary.h"
#include "runtime/model.h"

namespace qs::compare {
namespace {

/// Of the variants with this one's name, whether any has another file.
bool isShared(const std::vector<std::string>& names, const Variants& variants, size_t index) {
    for (size_t other = 0; other < names.size(); ++other) {
        if (names[other] == names[index] && variants[other].file->path() != variants[index].file->path())
            return true;
    }
    return false;
}

std::string whyNotRunnable(const Variant& variant) {
    try {
        const runtime::Model model(variant.file);
        return {};
    } catch (const Error& error) {
        return fmt::format("{}: {}", variant.file->fileName(), error.what());
    }
}

std::string whyNoQuality(const Variant& reference, const Variant& variant) {
    for (const Variant* one : {&reference, &variant}) {
        if (std::string why = whyNotRunnable(*one); !why.empty()) return why;
    }
    const int wanted = runtime::Model(reference.file).vocabulary();
    const int given = runtime::Model(variant.file).vocabulary();
    if (wanted != given) {
        return message(
            "{} has a vocabulary of {} tokens and the reference one of {}, so their predictions cannot be "
            "compared.",
            variant.file->fileName(), given, wanted);
    }
    if (!haveSameTokens(*reference.file, *variant.file)) {
        return message("{} has other tokens than the reference, so their predictions cannot be compared.",
                       variant.file->fileName());
    }
    return {};
}

}  // namespace

void requireModel(const gguf::File& file) {
    switch (file.kind()) {
        case gguf::Kind::Projector:
            throw Error("{} is a projector, not a variant of a model.", file.fileName());
        case gguf::Kind::Adapter:
            throw Error("{} is an adapter, not a variant of a model.", file.fileName());
        case gguf::Kind::Imatrix:
            throw Error("{} is an importance matrix, not a variant of a model.", file.fileName());
        case gguf::Kind::Model:
            break;
    }
    if (file.tensors().empty())
        throw Error("{} holds no tensors, so there is nothing to compare.", file.fileName());
}

void requireVariants(const Variants& variants) {
    if (variants.size() < minVariants || variants.size() > maxVariants) {
        throw Error("A comparison takes {} to {} variants, the reference included, not {}.", minVariants,
                    maxVariants, variants.size());
    }
    for (const Variant& variant : variants) requireModel(*variant.file);
}

std::vector<std::string> labelsOf(const Variants& variants) {
    std::vector<std::string> recipes;
    for (const Variant& variant : variants) recipes.push_back(gguf::summarize(*variant.file).recipe);
    std::vector<std::string> labels;
    for (size_t index = 0; index < variants.size(); ++index) {
        const Variant& variant = variants[index];
        std::string label = recipes[index].empty() || isShared(recipes, variants, index)
                                ? std::filesystem::path(variant.file->fileName()).stem().string()
                                : recipes[index];
        if (!variant.file->sources().empty()) label = message("{} mix", label);
        if (variant.cache != graph::CacheTypes())
            label = message("{}, {} cache", label, cacheText(variant.cache));
        if (std::ranges::count(labels, label) > 0) label += fmt::format(" ({})", index + 1);
        labels.push_back(std::move(label));
    }
    return labels;
}

std::string cacheText(graph::CacheTypes cache) {
    const std::string keys(graph::cacheTypeName(cache.keys));
    return cache.keys == cache.values ? keys : fmt::format("{},{}", keys, graph::cacheTypeName(cache.values));
}

size_t mostPrecise(const Variants& variants) {
    const auto precision = [](const Variant& variant) {
        return std::pair(
            gguf::summarize(*variant.file).bitsPerWeight,
            graph::cacheTypeBits(variant.cache.keys) + graph::cacheTypeBits(variant.cache.values));
    };
    return std::ranges::max_element(variants, {}, precision) - variants.begin();
}

Obstacles obstaclesBetween(const Variant& reference, const Variant& variant) {
    Obstacles obstacles;
    const auto comparable = [&](const gguf::Tensor& tensor) {
        return whyIncomparable(&tensor, variant.file->find(tensor.name)).empty();
    };
    if (std::ranges::none_of(reference.file->tensors(), comparable)) {
        obstacles.weights =
            message("{} has no readable tensor with the name and shape of one in the reference.",
                    variant.file->fileName());
    }
    obstacles.blame = obstacles.quality = whyNoQuality(reference, variant);
    if (!obstacles.blame.empty()) return obstacles;
    if (const auto odd = firstUnmatchedTensor(*reference.file, *variant.file)) {
        obstacles.blame =
            message("Tensors cannot be swapped with {} because of {}. {}", variant.file->fileName(), *odd,
                    whyIncomparable(reference.file->find(*odd), variant.file->find(*odd)));
    }
    return obstacles;
}

}  // namespace qs::compare
