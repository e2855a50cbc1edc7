#include "analysis/heat_map.h"

#include <algorithm>
#include <bit>

#include "analysis/tensor_reader.h"
#include "base/parallel.h"
#include "gguf/layout.h"

namespace qs::analysis {
namespace {

constexpr uint64_t runWeights = TensorReader::runWeights;

/// Where part `index` starts when `size` things are shared among `parts`.
uint64_t boundary(uint64_t size, uint64_t parts, uint64_t index) {
    return size / parts * index + size % parts * index / parts;
}

/// See cpu::keepLargest.
uint32_t keyOf(float value) {
    return std::rotl(std::bit_cast<uint32_t>(value), 1);
}

float valueOf(uint32_t key) {
    return std::bit_cast<float>(std::rotr(key, 1));
}

/// The key of the largest weight in each column of a strip, which is no wider than a run.
std::vector<uint32_t> columnKeys(TensorReader& reader, uint64_t rowLength, const Region& strip,
                                 const Progress& progress) {
    std::vector<uint32_t> keys(strip.columns);
    // Short rows, as in convolution kernels, are decoded many at a time.
    const uint64_t rowsAtOnce = rowLength <= 256 ? runWeights / rowLength : 1;
    for (uint64_t row = 0; row < strip.rows; row += rowsAtOnce) {
        progress.throwIfCancelled();
        const uint64_t rows = std::min(rowsAtOnce, strip.rows - row);
        const std::span<const float> values = reader.values((strip.row + row) * rowLength + strip.column,
                                                            (rows - 1) * rowLength + strip.columns);
        for (uint64_t each = 0; each < rows; ++each) {
            kernels().keepLargest(&values[each * rowLength], strip.columns, keys.data());
        }
    }
    return keys;
}

}  // namespace

Region wholeRegion(const gguf::Tensor& tensor) {
    if (tensor.elements() == 0) return {};
    const uint64_t columns = gguf::rowLength(tensor.shape);
    return {0, 0, tensor.elements() / columns, columns};
}

Region HeatMap::part(int x, int y) const {
    const uint64_t top = boundary(region.rows, height, y);
    const uint64_t left = boundary(region.columns, width, x);
    return {region.row + top, region.column + left, boundary(region.rows, height, y + 1) - top,
            boundary(region.columns, width, x + 1) - left};
}

Region HeatMap::largestPart() const {
    const int cell =
        std::max_element(cells.begin(), cells.end(), [](float a, float b) { return keyOf(a) < keyOf(b); }) -
        cells.begin();
    return part(cell % width, cell / width);
}

HeatMap heatMap(const gguf::File& file, const gguf::Tensor& tensor, const Region& region, int width,
                int height, const Progress& progress) {
    tensor.throwIfUnreadable();
    const Region whole = wholeRegion(tensor);
    if (region.rows == 0 || region.row >= whole.rows || region.rows > whole.rows - region.row ||
        region.columns == 0 || region.column >= whole.columns ||
        region.columns > whole.columns - region.column) {
        throw Error("The tensor {} has no weights there.", tensor.name);
    }
    HeatMap map{region, static_cast<int>(std::min<uint64_t>(std::max(width, 1), region.columns)),
                static_cast<int>(std::min<uint64_t>(std::max(height, 1), region.rows))};
    map.cells.resize(static_cast<size_t>(map.width) * map.height);
    parallelFor(map.height, [&](size_t y) {
        TensorReader reader(file, tensor);
        Region strip = map.part(0, y);
        strip.columns = 0;
        std::vector<uint32_t> keys;
        for (int x = 0; x < map.width; ++x) {
            const Region part = map.part(x, y);
            uint32_t largest = 0;
            for (uint64_t column = part.column; column < part.column + part.columns; ++column) {
                if (column == strip.column + strip.columns) {
                    strip.column = column;
                    strip.columns = std::min(runWeights, region.column + region.columns - column);
                    keys = columnKeys(reader, whole.columns, strip, progress);
                }
                largest = std::max(largest, keys[column - strip.column]);
            }
            map.cells[y * map.width + x] = valueOf(largest);
        }
    });
    TensorReader(file, tensor).throwIfChanged();
    return map;
}

Position findLargest(const gguf::File& file, const gguf::Tensor& tensor, Region region,
                     const Progress& progress) {
    constexpr int parts = 256;
    // Rows are narrowed down before columns, so that the first of equal weights wins.
    while (region.rows > 1 || region.columns > 1) {
        region = heatMap(file, tensor, region, region.rows > 1 ? 1 : parts, parts, progress).largestPart();
    }
    return {region.row, region.column};
}

}  // namespace qs::analysis
