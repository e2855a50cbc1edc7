#pragma once

// A codebook, arranged for finding the nearest point. A point is four quarters of one or two weights, and a
// quarter's magnitudes are one of a few patterns, whose number is its "digit".

#include "quant/types.h"

namespace qs::encode {

struct LatticeIndex {
    static constexpr int mostDigits = 9;

    /// Points that end in the same two digits.
    struct Run {
        uint8_t third;
        uint8_t fourth;
        uint16_t end;  ///< The number of the point after its last.
    };

    /// By a weight's place in its quarter, then by digit.
    uint8_t magnitudes[2][16];
    /// A weight is the block's scale times the group's step times this times its magnitude.
    float unit;
    int runCount;
    Run runs[mostDigits * mostDigits];
    /// For each point, its first digit plus mostDigits times its second.
    uint8_t beginnings[1024];
    /// The number of the point with these digits, the fourth first.
    uint16_t points[mostDigits][mostDigits][mostDigits][mostDigits];
};

/// For the IQ2 and IQ3 types.
const LatticeIndex& latticeIndex(quant::Type type);

}  // namespace qs::encode
