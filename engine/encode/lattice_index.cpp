#include "encode/lattice_index.h"

#include <array>
#include <bit>
#include <set>

#include "quant/formats/codebooks.h"

namespace qs::encode {
namespace {

template <class Entry, int size>
LatticeIndex indexOf(const quant::Codebook<Entry, size>& codebook, float unit) {
    using Point = std::array<uint8_t, sizeof(Entry)>;
    constexpr int quarterSize = sizeof(Entry) / 4;
    std::set<uint8_t> levels;
    for (const Entry entry : codebook.entries) {
        for (const uint8_t level : std::bit_cast<Point>(entry)) levels.insert(level);
    }

    LatticeIndex index = {};
    index.unit = unit;
    for (int number = 0; number < size; ++number) {
        const auto point = std::bit_cast<Point>(codebook[number]);
        uint8_t digits[4] = {};
        for (int quarter = 0; quarter < 4; ++quarter) {
            const uint8_t* own = &point[quarter * quarterSize];
            uint8_t& digit = digits[quarter];
            for (int place = quarterSize - 1; place >= 0; --place)
                digit = digit * levels.size() + std::distance(levels.begin(), levels.find(own[place]));
            for (int place = 0; place < quarterSize; ++place) index.magnitudes[place][digit] = own[place];
        }
        index.beginnings[number] = digits[0] + LatticeIndex::mostDigits * digits[1];
        index.points[digits[3]][digits[2]][digits[1]][digits[0]] = number;
        // Codebooks are sorted from the last weight back, so a run's points are neighbours.
        constexpr int halfBits = 4 * sizeof(Entry);
        if (number == 0 || codebook[number] >> halfBits != codebook[number - 1] >> halfBits) ++index.runCount;
        index.runs[index.runCount - 1] = {digits[2], digits[3], static_cast<uint16_t>(number + 1)};
    }
    return index;
}

template <const auto& codebook, int eighths>
const LatticeIndex& builtOnce() {
    static const LatticeIndex index = indexOf(codebook, eighths / 8.0F);
    return index;
}

}  // namespace

const LatticeIndex& latticeIndex(quant::Type type) {
    using enum quant::Type;
    if (type == IQ2_XXS) return builtOnce<quant::iq2xxsPoints, 1>();
    if (type == IQ2_XS) return builtOnce<quant::iq2xsPoints, 1>();
    if (type == IQ2_S) return builtOnce<quant::iq2sPoints, 1>();
    if (type == IQ3_XXS) return builtOnce<quant::iq3xxsPoints, 2>();
    return builtOnce<quant::iq3sPoints, 8>();
}

}  // namespace qs::encode
