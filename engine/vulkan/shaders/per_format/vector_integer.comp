#version 460
#include "product.glsl"
#include "weights.glsl"

#ifdef FLOAT_FORMAT
void main() {}  // Floats have no codes, and take the float kernel.
#else
#include "byte_dot.glsl"
#include "byte_input.glsl"

const uint piecesPerRun = 2;
#include "vector.glsl"

// By token, half and run. Each workgroup rounds the input for itself, which saves a dispatch and a barrier.
const uint stride = stagedRuns + 4;
shared uvec4 inputCodes[batch * 2 * stride];
shared vec2 inputFactors[batch * 2 * stride];

void stage(uint token, uint piece, uint staged) {
    const Rounded rounded = roundInput(inputOf(token), piece);
    const uint at = (2 * token + staged % 2) * stride + staged / 2;
    inputCodes[at] = rounded.codes;
    inputFactors[at] = rounded.factors;
}

void accumulate(uint run, uint staged) {
    Run loaded[rowsPerThread];
    [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) {
        loaded[r] = loadRun(ownRows[r], run);
        // As an offset, the zero costs two operations and not one for every word.
        if (zero != 0) loaded[r].offsets = -float(zero) * loaded[r].scales;
    }
    [[unroll]] for (uint t = 0; t < batch; ++t) {
        const uint at = 2 * t * stride + staged;
        const uvec4 codes[2] = {inputCodes[at], inputCodes[at + stride]};
        const vec3 factors = vec3(inputFactors[at], inputFactors[at + stride].y);
        [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) {
            sums[t][r] = addRun(sums[t][r], loaded[r], hasOffsets || zero != 0, codes, factors);
        }
    }
}
#endif
