// Planes: indices, signs, two more index bits, steps, the scale.

#include "families/signed_lattice.glsl"

const uint group = 16;

Run loadRun(Row row, uint run) {
    const uvec4 high = uvec4(byteAt(row, 64, run)) << uvec4(8, 6, 4, 2) & 0x300u;
    return signedRun(octetPoints(bytesOf(wordAt(row, 0, run)) | high), wordAt(row, 32, run),
                     halfAt(row, 80, run / 8) * 0.125, nibbleSteps(byteAt(row, 72, run)));
}
