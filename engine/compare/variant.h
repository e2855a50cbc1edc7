#pragma once

#include "base/progress.h"
#include "gguf/file.h"
#include "graph/cache_types.h"

namespace qs::compare {

/// One way to run a model. The same file may take part with several cache types.
struct Variant {
    std::shared_ptr<const gguf::File> file;
    graph::CacheTypes cache = {};
};

/// The first is the reference. Results that have an entry for each variant keep this order.
using Variants = std::vector<Variant>;

/// The reference counts as one.
constexpr size_t minVariants = 2;
constexpr size_t maxVariants = 8;

/// Throws if the file is a projector, an adapter or an importance matrix, or holds no tensors.
void requireModel(const gguf::File& file);
/// Throws unless there are two to eight, and each is a model.
void requireVariants(const Variants& variants);

/// Short names that tell them apart: "Q4_K_M", "Q4_K_M, q8_0 cache", or the file's name where recipes repeat.
std::vector<std::string> labelsOf(const Variants& variants);

/// "f16", or "q8_0,q4_0" if keys and values differ.
std::string cacheText(graph::CacheTypes cache);

/// The default reference: the one with the most bits per weight, and then the finest cache.
size_t mostPrecise(const Variants& variants);

/// The other sound files of the same model in this one's folder, most precise first. Reads their
/// headers and one vector of each.
std::vector<std::shared_ptr<const gguf::File>> findSiblings(const gguf::File& file,
                                                            const Progress& progress = {});

/// What stands in the way of each kind of comparison. An empty reason means that it can be done.
struct Obstacles {
    std::string weights;  ///< Set only if no tensor at all can be compared.
    std::string quality;
    std::string blame;  ///< Holds for mixing too.
};
Obstacles obstaclesBetween(const Variant& reference, const Variant& variant);

}  // namespace qs::compare
