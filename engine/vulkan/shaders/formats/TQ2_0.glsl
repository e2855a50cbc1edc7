// Planes: codes, the scale.

#include "families/bit_fields.glsl"

const uint group = 32;
const uint zero = 1;
const bool hasOffsets = false;

Run loadRun(Row row, uint run) {
    return Run(splitPairs(pairAt(row, 0, run)), vec2(halfAt(row, 64, run / 8)), vec2(0));
}
