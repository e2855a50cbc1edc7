#include "encode/search.h"

#include <algorithm>

namespace qs::encode {
namespace {

using enum quant::Type;

// clang-format off
constexpr Search searches[] = {
    // type   landings                                    top steps          nearby emphasis regain
    {Q8_0},
    {Q4_0,    {{-6.6F, -0.35F, 10}, {6.8F, 0.6F, 3}},     {},                0, 0.25F, 0.5F},
    {Q5_0,    {{-13.4F, -0.4F, 10}, {14.6F, 0.6F, 3}},    {},                0, 0.25F, 0.5F},
    {Q4_1,    {{-1.1F, 0.6F, 4}, {14.4F, 0.55F, 4}},      {},                0, 0.25F, 0.5F},
    {Q5_1,    {{-1.1F, 0.6F, 4}, {30.3F, 0.55F, 4}},      {},                0, 0.25F, 0.5F},
    {Q2_K,    {{-1.1F, 0.6F, 3}, {3, 0.6F, 3}},           {13.4F, 0.24F, 12}, 3, 0.25F, 0.5F},
    {Q3_K,    {{-3.2F, -0.5F, 5}, {3.2F, 0.8F, 2}},       {-30, -0.4F, 7},   2, 0.25F, 0.5F},
    {Q4_K,    {{-1.1F, 0.6F, 4}, {14.4F, 0.55F, 4}},      {60, 0.3F, 12},    2, 0.25F, 0.5F},
    {Q5_K,    {{-1.1F, 0.6F, 4}, {30.3F, 0.55F, 4}},      {60, 0.3F, 12},    2, 0.25F, 0.5F},
    {Q6_K,    {{-26, -0.55F, 13}},                        {-124, -0.5F, 9},  2, 0.25F, 0.5F},
    {IQ4_NL,  {{-106, -8, 6}, {98, 8, 5}},                {},                0, 0.25F, 0.5F},
    {IQ4_XS,  {{-106, -8, 6}, {98, 8, 5}},                {-30, -0.25F, 11}, 2, 0.25F, 0.5F},
    {IQ3_XXS, {{9.1F, 2.3F, 2}},                          {28, 0.4F, 12},    3, 0.25F, 1},
    {IQ3_S,   {{8.2F, 2.1F, 2}},                          {28, 0.4F, 12},    3, 0.25F, 1},
    {IQ2_XXS, {{3.2F, 1.1F, 2}},                          {28, 0.4F, 12},    3, 0.25F, 0.6F},
    {IQ2_XS,  {{3.35F, 1.25F, 2}},                        {28, 0.4F, 12},    3, 0.25F, 0.6F},
    {IQ2_S,   {{3.5F, 1.25F, 2}},                         {28, 0.4F, 12},    2, 0.25F, 0.6F},
};
// clang-format on

}  // namespace

const Search* findSearch(quant::Type type) {
    const auto* found = std::ranges::find(searches, type, &Search::type);
    return found == std::end(searches) ? nullptr : found;
}

}  // namespace qs::encode
