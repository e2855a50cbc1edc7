// Planes: indices, signs, ninth index bits, steps, the scale.

#include "families/signed_lattice.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    const uvec2 indices = pairAt(row, 0, run);
    const uvec4 ninths = uvec4(byteAt(row, 96, run));
    return signedRun(uvec4[2](lookUp(bytesOf(indices.x) | (ninths << uvec4(8, 7, 6, 5) & 256u)),
                              lookUp(bytesOf(indices.y) | (ninths << uvec4(4, 3, 2, 1) & 256u))),
                     wordAt(row, 64, run), halfAt(row, 108, run / 8),
                     uvec2(wordAt(row, 104, run / 8) >> run % 8 * 4 & 15));
}
