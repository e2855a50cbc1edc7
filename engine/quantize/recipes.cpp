#include "quantize/recipes.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace qs::quantize {
namespace {

using enum quant::Type;

constexpr auto recipes = std::to_array<Recipe>({
    {"F16", F16, 1},          {"BF16", BF16, 32},       {"Q8_0", Q8_0, 7},    {"Q6_K", Q6_K, 18},
    {"Q5_1", Q5_1, 9},        {"Q5_K_M", Q5_K, 17},     {"Q5_K_S", Q5_K, 16}, {"Q5_0", Q5_0, 8},
    {"Q4_1", Q4_1, 3},        {"Q4_K_M", Q4_K, 15},     {"Q4_K_S", Q4_K, 14}, {"IQ4_NL", IQ4_NL, 25},
    {"Q4_0", Q4_0, 2},        {"IQ4_XS", IQ4_XS, 30},   {"Q3_K_L", Q3_K, 13}, {"Q3_K_M", Q3_K, 12},
    {"IQ3_M", IQ3_S, 27},     {"IQ3_S", IQ3_S, 26},     {"Q3_K_S", Q3_K, 11}, {"IQ3_XS", IQ3_S, 22},
    {"IQ3_XXS", IQ3_XXS, 23}, {"Q2_K", Q2_K, 10},       {"IQ2_M", IQ2_S, 29}, {"IQ2_S", IQ2_XS, 28},
    {"IQ2_XS", IQ2_XS, 20},   {"IQ2_XXS", IQ2_XXS, 19},
});

constexpr std::array types = {F32,    F16,  BF16,   Q8_0,  Q6_K, Q5_1,    Q5_K, Q5_0,  Q4_1,   Q4_K,
                              IQ4_NL, Q4_0, IQ4_XS, IQ3_S, Q3_K, IQ3_XXS, Q2_K, IQ2_S, IQ2_XS, IQ2_XXS};

}  // namespace

std::span<const Recipe> allRecipes() {
    return recipes;
}

const Recipe* findRecipe(std::string_view name) {
    const std::string wanted = lowerCase(std::string(name));
    const auto found = std::ranges::find_if(recipes, [&](const Recipe& recipe) {
        const std::string own = lowerCase(std::string(recipe.name));
        return own == wanted || (wanted.ends_with("_k") && own == wanted + "_m");
    });
    return found == recipes.end() ? nullptr : &*found;
}

std::span<const quant::Type> targetTypes() {
    return types;
}

}  // namespace qs::quantize
