// Planes: indices with signs and a step, the scale.

#include "families/signed_lattice.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    const uvec2 words = pairAt(row, 0, run);
    return signedRun(octetPoints(bytesOf(words.x)), evenSigns(words.y), halfAt(row, 64, run / 8) * 0.125,
                     words.yy >> 28);
}
