// Codes of `bits` bits. Planes: nibbles, the block's head, [fifth bits].

#include "bit_fields.glsl"

const uint group = 32;
const uint zero = 0;
const bool hasOffsets = true;

Run loadRun(Row row, uint run) {
    uvec4 codes[2] = splitNibbles(quadAt(row, 0, run));
    if (bits == 5) codes = joinBits(codes, splitBits(wordAt(row, 144, run)), 4);
    // Four scales and minimums fill the low bits of a byte each; the others take its top bits and a nibble.
    const uvec4 head = quadAt(row, 128, run / 8);
    const uvec3 bytes = head.yzw >> run % 4 * 8;
    const uvec2 scattered = (bytes.zz >> uvec2(0, 4) & 15u) | (bytes.xy >> 2 & 48u);
    const uvec2 steps = mix(scattered, bytes.xy & 63u, bvec2(run % 8 < 4));
    const vec2 factors = unpackHalf2x16(head.x) * vec2(steps);
    return Run(codes, factors.xx, -factors.yy);
}
