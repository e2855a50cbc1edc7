// Planes: indices, their top bits with the shifts, steps with the scale's nibbles above them.

#include "families/shifted_lattice.glsl"

const uint group = 16;

Run loadRun(Row row, uint run) {
    const uvec4 nibbles = uvec4(shortAt(row, 32, run)) >> uvec4(0, 4, 8, 12);
    const uvec2 words = pairAt(row, 48, run / 8);
    const uvec4 pieces = words.xxyy >> uvec4(12, 24, 4, 16) & uvec4(0xF, 0xF0, 0xF00, 0xF000);
    const uint steps = mix(words.y, words.x, run % 8 < 4) >> run / 2 % 2 * 16 + run % 2 * 6;
    return shiftedRun(bytesOf(wordAt(row, 0, run)) | (nibbles & 7u) << 8, nibbles >> 3 & 1u,
                      unpackHalf2x16(pieces.x | pieces.y | pieces.z | pieces.w).x, uvec2(steps, steps >> 3));
}
