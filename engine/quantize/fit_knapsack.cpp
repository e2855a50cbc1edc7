#include "quantize/fit_knapsack.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace qs::quantize {
namespace {

constexpr int bucketBits = 12;

/// An offer, as what it adds to the smallest of its list.
struct Step : Offer {
    uint16_t index = 0;
};
using Steps = std::vector<Step>;

/// Smallest first, and without those that lose no less than a smaller one.
Steps stepsOf(const Offers& offers) {
    Steps all;
    for (const Offer& offer : offers) all.push_back({offer, static_cast<uint16_t>(all.size())});
    std::ranges::stable_sort(all, {}, [](const Step& step) { return std::pair(step.bytes, step.loss); });
    Steps steps;
    for (const Step& step : all) {
        if (steps.empty() || step.loss < steps.back().loss)
            steps.push_back({{step.bytes - all.front().bytes, step.loss}, step.index});
    }
    return steps;
}

double costAt(double price, const Offer& offer) {
    return offer.loss + price * static_cast<double>(offer.bytes);
}

/// The lowest loss per byte at which all lists, each choosing for itself, stay within `room`.
double priceOfRoom(const std::vector<Steps>& lists, uint64_t room) {
    double low = 1e-60;
    double high = 1e60;
    while (high > low * 1.001) {
        const double price = std::sqrt(low * high);
        uint64_t bytes = 0;
        for (const Steps& steps : lists)
            bytes += std::ranges::min(steps, {}, [=](const Step& step) { return costAt(price, step); }).bytes;
        (bytes <= room ? high : low) = price;
    }
    return high;
}

}  // namespace

std::vector<size_t> chooseOffers(const std::vector<Offers>& offers, uint64_t budget) {
    std::vector<Steps> lists;
    uint64_t least = 0;
    uint64_t span = 0;
    for (const Offers& list : offers) {
        const Steps& steps = lists.emplace_back(stepsOf(list));
        least += list.at(steps.at(0).index).bytes;
        span += steps.back().bytes;
    }
    if (least > budget) throw std::logic_error("The smallest offers do not fit the budget");
    const uint64_t room = std::min(budget - least, span);
    const double price = priceOfRoom(lists, room);

    // Each bucket of sizes keeps one choice for the lists so far. Its bytes are exact, so no room is lost to
    // rounding, and the price says whether it is better than another in the bucket.
    struct Origin {
        uint16_t bucket;
        uint16_t index;
    };
    const int shift = std::max<int>(static_cast<int>(std::bit_width(room)) - bucketBits, 0);
    const Offers empty((room >> shift) + 1, {0, INFINITY});
    std::vector<std::vector<Origin>> origins(lists.size(), std::vector<Origin>(empty.size()));
    Offers totals = empty;
    totals[0].loss = 0;
    for (size_t list = 0; list < lists.size(); ++list) {
        if (lists[list].size() == 1) continue;
        Offers next = empty;
        for (size_t bucket = 0; bucket < totals.size(); ++bucket) {
            if (std::isinf(totals[bucket].loss)) continue;
            for (const Step& step : lists[list]) {
                const Offer total = {totals[bucket].bytes + step.bytes, totals[bucket].loss + step.loss};
                if (total.bytes > room) break;
                const size_t target = total.bytes >> shift;
                if (costAt(price, total) >= costAt(price, next[target])) continue;
                next[target] = total;
                origins[list][target] = {static_cast<uint16_t>(bucket), step.index};
            }
        }
        totals = std::move(next);
    }

    std::vector<size_t> chosen(lists.size());
    size_t bucket = std::ranges::min_element(totals, {}, &Offer::loss) - totals.begin();
    for (size_t list = lists.size(); list-- > 0;) {
        chosen[list] = lists[list][0].index;
        if (lists[list].size() == 1) continue;
        chosen[list] = origins[list][bucket].index;
        bucket = origins[list][bucket].bucket;
    }
    return chosen;
}

}  // namespace qs::quantize
