// Planes: low bits, third bits, six-bit scales, the block's scale.

#include "families/bit_fields.glsl"

const uint group = 16;
const uint zero = 4;
const bool hasOffsets = false;

Run loadRun(Row row, uint run) {
    const uint block = run / 8;
    const uvec2 places = run % 2 * 16 + uvec2(0, 8);
    const uvec2 low = uvec2(wordAt(row, 96, 3 * block + run / 2 % 2)) >> places + (run & 4) & 15u;
    const uvec2 high = uvec2(wordAt(row, 96, 3 * block + 2)) >> places + (run & 6) & 3u;
    return Run(joinBits(splitPairs(pairAt(row, 0, run)), splitBits(wordAt(row, 64, run)), 2),
               halfAt(row, 108, block) * (vec2(low | high << 4) - 32), vec2(0));
}
