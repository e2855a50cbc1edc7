#pragma once

// The named mixes of types; see docs/quantize.md.

#include <span>
#include <string_view>

#include "quant/types.h"

namespace qs::quantize {

struct Recipe {
    std::string_view name;
    quant::Type type;   ///< What a matrix gets unless a rule of the mix says otherwise.
    uint32_t fileType;  ///< For general.file_type, which has its own numbering.
};

/// Largest first.
std::span<const Recipe> allRecipes();
/// By name, in any case; null if there is none. Q4_K is short for Q4_K_M, and so on.
const Recipe* findRecipe(std::string_view name);

/// The types that a matrix can be given, most bits first.
std::span<const quant::Type> targetTypes();

}  // namespace qs::quantize
