#version 460
#include "product.glsl"
#include "weights.glsl"
#include "vector.glsl"

// By token, quad and run. The odd stride spreads the writes over the banks.
const uint stride = stagedRuns + 1;
shared vec4 inputs[batch * 8 * stride];

void stage(uint token, uint firstRun, uint runs) {
    for (uint i = THREAD; i < 8 * runs; i += THREADS) {
        inputs[(8 * token + i % 8) * stride + i / 8] = inputQuad(token, 8 * firstRun + i);
    }
}

void accumulate(uint run, uint staged) {
    LoadedRun loaded[rowsPerThread];
    [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) loaded[r] = loadRun(ownRows[r], run);
    [[unroll]] for (uint quad = 0; quad < 8; ++quad) {
        vec4 decoded[rowsPerThread];
        [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) decoded[r] = weightQuad(loaded[r], quad);
        [[unroll]] for (uint t = 0; t < batch; ++t) {
            const vec4 values = inputs[(8 * t + quad) * stride + staged];
            [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) sums[t][r] = addDot(sums[t][r], decoded[r], values);
        }
    }
}
