#include "encode/search.h"

#include <algorithm>

namespace qs::encode {
namespace {

using enum quant::Type;

// A landing halfway between two levels would leave the choice to rounding errors.
// clang-format off
constexpr Search searches[] = {
    // type   landings                                     top steps           nearby
    {Q8_0},
    {Q4_0,    {{-5.85F, -0.63F, 10}, {6.8F, 0.6F, 3}},     {},                  0},
    {Q5_0,    {{-11.3F, -0.91F, 10}, {14.6F, 0.6F, 3}},    {},                  0},
    {Q4_1,    {{-0.95F, 0.41F, 5}, {13.8F, 0.49F, 5}},     {},                  0},
    {Q5_1,    {{-1.1F, 0.75F, 5}, {30.15F, 0.41F, 5}},     {},                  0},
    {Q2_K,    {{-1.1F, 0.6F, 3}, {3, 0.6F, 3}},            {13.4F, 0.24F, 12},  3},
    {Q3_K,    {{-2.9F, -0.63F, 7}, {3.2F, 0.37F, 4}},      {-30, -0.4F, 7},     2},
    {Q4_K,    {{-0.8F, 0.5F, 4}, {14.4F, 0.45F, 4}},       {60.05F, 0.3F, 12},  3},
    {Q5_K,    {{-0.55F, 0.5F, 4}, {30.05F, 0.5F, 4}},      {56.05F, 0.3F, 26},  3},
    {Q6_K,    {{-23.3F, -0.78F, 13}},                      {-124.1F, -0.5F, 9}, 2},
    {IQ4_NL,  {{-106, -10, 5}, {94, 10, 5}},               {},                  0},
    {IQ4_XS,  {{-106, -9, 5}, {98, 10.7F, 4}},             {-30, -0.24F, 11},   2},
    {IQ3_XXS, {{6.4F, 1.57F, 4}},                          {28, 0.4F, 12},      2},
    {IQ3_S,   {{6.7F, 1.4F, 4}},                           {28, 0.4F, 12},      2},
    {IQ2_XXS, {{2.75F, 1.075F, 3}},                        {28, 0.4F, 12},      2},
    {IQ2_XS,  {{2.9F, 1.225F, 3}},                         {28, 0.4F, 12},      2},
    {IQ2_S,   {{3.5F, 1.25F, 2}},                          {28, 0.4F, 12},      2},
};

/// With even costs and only eight levels, a wider search finds next to nothing more.
constexpr Search plainThreeBitSearch =
    {Q3_K,    {{-3.1F, -0.7F, 3}, {3.2F, 0, 1}},           {-31.1F, -0.5F, 3},  0};
// clang-format on

}  // namespace

const Search* findSearch(quant::Type type, bool withImportance) {
    if (type == Q3_K && !withImportance) return &plainThreeBitSearch;
    const auto* found = std::ranges::find(searches, type, &Search::type);
    return found == std::end(searches) ? nullptr : found;
}

}  // namespace qs::encode
