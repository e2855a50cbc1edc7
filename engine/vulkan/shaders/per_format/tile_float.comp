#version 460
#include "product.glsl"
#include "weights.glsl"
#include "register_tile.glsl"

// One run.
shared vec4 decoded[8][slots];
shared vec4 inputs[tileTokens][8];

void main() {
    if (!findGroup(gl_WorkGroupID.x)) return;
    loadCodebook();
    clearSums();
    const Row row = tileRow(THREAD % slots);
    const uvec2 runs = ownRuns();
    for (uint run = runs.x; run < runs.y; ++run) {
        if (THREAD < slots) {
            const LoadedRun loaded = loadRun(row, run);
            [[unroll]] for (uint quad = 0; quad < 8; ++quad) decoded[quad][THREAD] = weightQuad(loaded, quad);
        } else if (WHOLE_RUNS) {
            [[unroll]] for (uint first = 0; first < 8 * tileTokens; first += slots) {
                const uint i = first + THREAD - slots;
                inputs[i / 8][i % 8] = alignedInputQuad(tileToken(i / 8), 8 * run + i % 8);
            }
        } else {
            for (uint i = THREAD - slots; i < 8 * tileTokens; i += slots) {
                inputs[i / 8][i % 8] = inputQuad(tileToken(i / 8), 8 * run + i % 8);
            }
        }
        barrier();
        [[dont_unroll]] for (uint quad = 0; quad < 8; ++quad) {
            vec4 own[4];
            [[unroll]] for (uint r = 0; r < 4; ++r) own[r] = decoded[quad][ownSlot(r)];
            [[unroll]] for (uint t = 0; t < threadTokens; ++t) {
                const vec4 values = inputs[ownToken(t)][quad];
                [[unroll]] for (uint r = 0; r < 4; ++r) sums[t][r] = addDot(sums[t][r], own[r], values);
            }
        }
        barrier();
    }
    emitSums();
}
