#pragma once

// How hard, and where, each type's encoder looks for its scales.

#include "quant/types.h"

namespace qs::encode {

/// `count` evenly spaced numbers.
struct Sweep {
    float first = 0;
    float step = 0;
    int count = 0;
};

struct Search {
    quant::Type type;
    /// The levels on which a group's largest weight is tried. Types with offsets try each pair of a level
    /// for the least weight, from the first sweep, and one for the greatest, from the second. Lattices place
    /// a typical large weight instead.
    Sweep landings[2] = {};
    /// The steps on which the largest of a block's group scales is tried.
    Sweep topSteps = {};
    /// How many steps around its ideal scale each group then tries. With none, it takes the nearest.
    int nearbySteps = 0;
};

/// Null for a type that has no scales, or that we do not write.
const Search* findSearch(quant::Type type, bool withImportance);

}  // namespace qs::encode
