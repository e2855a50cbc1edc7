// Codebooks of magnitudes, with a sign bit per weight and odd group scales. An octet is eight weights.

#include "bit_fields.glsl"

const uint zero = 0;
const bool hasOffsets = false;

uvec4 lookUp(uvec4 at) {
    return uvec4(codebook[at.x], codebook[at.y], codebook[at.z], codebook[at.w]);
}

uvec4[2] octetPoints(uvec4 indices) {
    return uvec4[2](lookUp(2 * indices.xxyy + uvec4(0, 1, 0, 1)),
                    lookUp(2 * indices.zzww + uvec4(0, 1, 0, 1)));
}

// Each octet stores seven signs; the eighth makes their count even.
uint evenSigns(uvec4 sevens) {
    sevens &= 127u;
    const uvec4 placed = (sevens | (uvec4(bitCount(sevens)) & 1u) << 7) << uvec4(0, 8, 16, 24);
    return placed.x | placed.y | placed.z | placed.w;
}

uint evenSigns(uint sevens) {
    return evenSigns(uvec4(sevens) >> uvec4(0, 7, 14, 21));
}

uvec2 nibbleSteps(uint both) {
    return uvec2(both & 15, both >> 4);
}

// No magnitude is 0, so negating one never carries into the next.
Run signedRun(uvec4 magnitudes[2], uint signs, float scale, uvec2 steps) {
    const uvec4 negative[2] = spreadBits(signs);
    return Run(uvec4[2]((magnitudes[0] ^ negative[0] * 255) + negative[0],
                        (magnitudes[1] ^ negative[1] * 255) + negative[1]),
               scale * vec2(2 * steps + 1), vec2(0));
}
