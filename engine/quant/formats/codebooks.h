#pragma once

#include "quant/simd.h"

namespace qs::quant {

template <class Entry, int size>
struct Codebook {
    alignas(vectorBytes) Entry entries[size];
    QS_INLINE Entry operator[](size_t index) const { return entries[index]; }
};

/// Levels plus their zero. E2M1 levels are doubled to make them whole, and their scales halved to match.
constexpr int iq4Zero = 128;
constexpr int fp4Zero = 12;
extern const Codebook<uint8_t, 16> iq4Levels;
extern const Codebook<uint8_t, 16> fp4Levels;

extern const Codebook<float, 256> e4m3Values;
extern const Codebook<float, 256> mxfp4Scales;
extern const Codebook<float, 256> nvfp4Scales;

/// Lattice points, a byte per weight: magnitudes, except for iq1Points' 0, 8 and 16.
extern const Codebook<uint64_t, 2048> iq1Points;
extern const Codebook<uint64_t, 256> iq2xxsPoints;
extern const Codebook<uint64_t, 512> iq2xsPoints;
extern const Codebook<uint64_t, 1024> iq2sPoints;
extern const Codebook<uint32_t, 256> iq3xxsPoints;
extern const Codebook<uint32_t, 512> iq3sPoints;

}  // namespace qs::quant
