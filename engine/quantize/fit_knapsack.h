#pragma once

// The multiple-choice knapsack problem.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace qs::quantize {

struct Offer {
    uint64_t bytes = 0;
    double loss = 0;
};
using Offers = std::vector<Offer>;

/// The index of one offer from each list, with at most `budget` bytes in all and the least loss. Totals are
/// told apart to 1 part in 2,048 of what the budget leaves over the smallest offers, which must fit it.
std::vector<size_t> chooseOffers(const std::vector<Offers>& offers, uint64_t budget);

}  // namespace qs::quantize
