#pragma once

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::analysis {

/// A rectangle of a tensor, seen as rows of shape[0] weights. The matrices of a tensor with more than two
/// dimensions, such as its experts, lie one below another.
struct Region {
    uint64_t row = 0;
    uint64_t column = 0;
    uint64_t rows = 0;
    uint64_t columns = 0;
    bool operator==(const Region&) const = default;
};

Region wholeRegion(const gguf::Tensor& tensor);

struct HeatMap {
    Region region;
    int width = 0;
    int height = 0;
    /// Row by row. Each is the weight of largest magnitude in its part of the region, so no outlier is
    /// averaged away. Inf beats any number, and NaN beats Inf.
    std::vector<float> cells = {};

    /// The weights that a cell stands for.
    Region part(int x, int y) const;
    /// Those of the first cell that no other beats.
    Region largestPart() const;
};

/// Reads every weight of the region. The map is smaller than asked only where the region is.
HeatMap heatMap(const gguf::File& file, const gguf::Tensor& tensor, const Region& region, int width,
                int height, const Progress& progress = {});

struct Position {
    uint64_t row = 0;
    uint64_t column = 0;
    bool operator==(const Position&) const = default;
};

/// The first of the region's weights that a map of one cell would show.
Position findLargest(const gguf::File& file, const gguf::Tensor& tensor, Region region,
                     const Progress& progress = {});

}  // namespace qs::analysis
