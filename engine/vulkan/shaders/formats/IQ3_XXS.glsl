// Planes: indices, signs with a step, the scale.

#include "families/signed_lattice.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    const uvec2 indices = pairAt(row, 0, run);
    const uint word = wordAt(row, 64, run);
    return signedRun(uvec4[2](lookUp(bytesOf(indices.x)), lookUp(bytesOf(indices.y))), evenSigns(word),
                     halfAt(row, 96, run / 8) * 0.25, uvec2(word >> 28));
}
