#version 460
#include "product.glsl"
#include "weights.glsl"

#ifdef FLOAT_FORMAT
void main() {}  // Floats have no codes, and take the float kernel.
#else
#include "byte_dot.glsl"
#include "register_tile.glsl"

// Two runs. The padding puts them in different banks.
const uint stride = slots + 4;
shared uvec4 weightCodes[2][2 * stride];
shared vec4 weightFactors[2 * stride];
shared uvec4 inputCodes[tileTokens][4];
shared vec2 inputFactors[tileTokens][4];

void accumulate(uint staged) {
    Run own[4];
    [[unroll]] for (uint r = 0; r < 4; ++r) {
        const uint at = staged * stride + ownSlot(r);
        own[r] = Run(uvec4[2](weightCodes[0][at], weightCodes[1][at]), weightFactors[at].xy,
                     weightFactors[at].zw);
    }
    [[unroll]] for (uint t = 0; t < threadTokens; ++t) {
        const uint token = ownToken(t);
        const uvec4 codes[2] = {inputCodes[token][2 * staged], inputCodes[token][2 * staged + 1]};
        const vec3 factors = vec3(inputFactors[token][2 * staged], inputFactors[token][2 * staged + 1].y);
        [[unroll]] for (uint r = 0; r < 4; ++r) {
            sums[t][r] = addRun(sums[t][r], own[r], hasOffsets, codes, factors);
        }
    }
}

void main() {
    if (!findGroup(gl_WorkGroupID.x)) return;
    loadCodebook();
    clearSums();
    const Row row = tileRow(THREAD / 2);
    const uvec2 runs = ownRuns();
    for (uint run = runs.x; run < runs.y; run += 2) {
        const Run loaded = loadRun(row, min(run + THREAD % 2, runs.y - 1));
        for (uint i = THREAD; i < 4 * tileTokens; i += THREADS) {
            const uint from = 2 * tileToken(i / 4) * runsPerRow() + min(2 * run + i % 4, 2 * runs.y - 1);
            inputCodes[i / 4][i % 4] = Quads(source).at[from];
            inputFactors[i / 4][i % 4] = uintBitsToFloat(Pairs(sourceFactors).at[from]);
        }
        const uint at = THREAD % 2 * stride + THREAD / 2;
        weightCodes[0][at] = levelsOf(loaded.codes[0]);
        weightCodes[1][at] = levelsOf(loaded.codes[1]);
        weightFactors[at] = vec4(loaded.scales, loaded.offsets);
        barrier();
        [[dont_unroll]] for (uint staged = 0; staged < min(2, runs.y - run); ++staged) accumulate(staged);
        barrier();
    }
    emitSums();
}
#endif
