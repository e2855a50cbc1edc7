// Planes: sign bits, the scale.

#include "families/bit_fields.glsl"

const uint group = 32;
const uint zero = 1;
const bool hasOffsets = false;

Run loadRun(Row row, uint run) {
    const uvec4 positive[2] = spreadBits(wordAt(row, 0, run));
    return Run(uvec4[2](2 * positive[0], 2 * positive[1]), vec2(halfAt(row, 16, run / 4)), vec2(0));
}
