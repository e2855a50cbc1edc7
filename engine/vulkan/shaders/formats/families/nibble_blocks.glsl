// Evenly spaced codes of `bits` bits. Planes: nibbles, [fifth bits], the scale [and offset].

#include "bit_fields.glsl"

const uint group = 32;
const uint zero = hasOffsets ? 0 : 1 << (bits - 1);

Run loadRun(Row row, uint run) {
    uvec4 codes[2] = splitNibbles(quadAt(row, 0, run));
    if (bits == 5) codes = joinBits(codes, spreadBits(wordAt(row, 16, run)), 4);
    const uint plane = 4 * bits;
    const vec2 factors = unpackHalf2x16(hasOffsets ? wordAt(row, plane, run) : shortAt(row, plane, run));
    return Run(codes, factors.xx, factors.yy);
}
