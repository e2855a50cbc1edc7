// Planes: indices under signs, steps, the scale.

#include "families/signed_lattice.glsl"

const uint group = 16;

Run loadRun(Row row, uint run) {
    const uvec4 entries = pairAt(row, 0, run).xxyy >> uvec4(0, 16, 0, 16);
    return signedRun(octetPoints(entries & 511u), evenSigns(entries >> 9), halfAt(row, 72, run / 8) * 0.125,
                     nibbleSteps(byteAt(row, 64, run)));
}
