#version 460
#include "product.glsl"
#include "weights.glsl"

const uint piecesPerRun = 8;
#include "vector.glsl"

// By token, quad and run. The odd stride spreads the writes over the banks.
const uint stride = stagedRuns + 1;
shared vec4 inputs[batch * 8 * stride];

void stage(uint token, uint piece, uint staged) {
    inputs[(8 * token + staged % 8) * stride + staged / 8] =
        WHOLE_RUNS ? alignedInputQuad(inputOf(token), piece) : inputQuad(inputOf(token), piece);
}

void accumulate(uint run, uint staged) {
    LoadedRun loaded[rowsPerThread];
    [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) loaded[r] = loadRun(ownRows[r], run);
    [[unroll]] for (uint quad = 0; quad < 8; ++quad) {
        vec4 decoded[rowsPerThread];
        [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) decoded[r] = weightQuad(loaded[r], quad);
        [[unroll]] for (uint t = 0; t < batch; ++t) {
            const vec4 values = inputs[(8 * t + quad) * stride + staged];
            [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) {
                sums[t][r] = addDot(sums[t][r], decoded[r], values);
            }
        }
    }
}
