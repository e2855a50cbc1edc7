#pragma once

// What the headers alone tell about some variants.

#include "compare/variant.h"
#include "gguf/summary.h"
#include "runtime/budget.h"

namespace qs::compare {

struct Facts {
    std::string label;
    uint64_t bytes = 0;  ///< Of the file, with all its shards.
    gguf::Summary summary;
    Obstacles obstacles;                    ///< Against the reference.
    std::optional<runtime::Budget> budget;  ///< With the variant's own cache type.
    std::string whyNoBudget;
};

std::vector<Facts> factsOf(const Variants& variants, const runtime::ContextOptions& options,
                           const runtime::Machine& machine);

/// A tensor's type or a metadata value, in each variant.
struct Difference {
    std::string name;
    std::vector<std::optional<std::string>> values;  ///< For people. Empty where a variant lacks it.
};

/// The tensors whose type or shape is not the same in all. A shape is shown only where it differs.
std::vector<Difference> typeDifferences(const Variants& variants);
/// The keys whose value is not the same in all. A long value is shown from near its first difference.
std::vector<Difference> metadataDifferences(const Variants& variants);

}  // namespace qs::compare
