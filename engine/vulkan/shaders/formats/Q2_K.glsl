// Planes: codes, scale and minimum nibbles, the block's scale and minimum.

#include "families/bit_fields.glsl"

const uint group = 16;
const uint zero = 0;
const bool hasOffsets = true;

Run loadRun(Row row, uint run) {
    const vec4 steps = vec4(uvec4(shortAt(row, 64, run)) >> uvec4(0, 8, 4, 12) & 15u);
    const vec2 factors = unpackHalf2x16(wordAt(row, 80, run / 8));
    return Run(splitPairs(pairAt(row, 0, run)), factors.x * steps.xy, -factors.y * steps.zw);
}
