// Nibbles that index 16 levels. The codebook has a word for each level, and then any scales.

#include "bit_fields.glsl"

const uint zero = 0;
const bool hasOffsets = false;

uint fourLevels(uint nibbles) {
    const uvec4 at = bytesOf(nibbles);
    return codebook[at.x] | codebook[at.y] << 8 | codebook[at.z] << 16 | codebook[at.w] << 24;
}

Run levelRun(uvec4 nibbles[2], vec2 scales) {
    Run run = Run(nibbles, scales, vec2(0));
    [[unroll]] for (uint i = 0; i < 8; ++i) run.codes[i / 4][i % 4] = fourLevels(nibbles[i / 4][i % 4]);
    return run;
}

float tabledScale(uint code) {
    return uintBitsToFloat(codebook[16 + code]);
}
