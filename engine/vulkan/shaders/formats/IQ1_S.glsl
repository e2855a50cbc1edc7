// Planes: indices, their top bits with a step and the shift, the scale.

#include "families/shifted_lattice.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    const uvec4 word = uvec4(shortAt(row, 32, run));
    return shiftedRun(bytesOf(wordAt(row, 0, run)) | (word >> uvec4(0, 3, 6, 9) & 7u) << 8, word >> 15,
                      halfAt(row, 48, run / 8), word.xx >> 12);
}
