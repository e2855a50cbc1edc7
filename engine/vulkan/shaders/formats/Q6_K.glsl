// Planes: nibbles, top bits, signed scales, the block's scale.

#include "families/bit_fields.glsl"

const uint group = 16;
const uint zero = 32;
const bool hasOffsets = false;

Run loadRun(Row row, uint run) {
    // The nibbles of four runs lie in the order 0, 2, 1, 3.
    const uint place = (run & ~3u) | (run & 1) << 1 | (run >> 1 & 1);
    const ivec2 steps = ivec2(shortAt(row, 192, run)) << ivec2(24, 16) >> 24;
    return Run(joinBits(splitNibbles(quadAt(row, 0, place)), splitPairs(pairAt(row, 128, run)), 4),
               halfAt(row, 208, run / 8) * vec2(steps), vec2(0));
}
