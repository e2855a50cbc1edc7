#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#include "product.glsl"
#include "weights.glsl"
#include "tile.glsl"

layout(constant_id = 3) const uint subgroupSize = 32;
layout(constant_id = 4) const uint m = 16;
layout(constant_id = 5) const uint n = 16;
layout(constant_id = 6) const uint k = 16;
layout(constant_id = 7) const uint terms = 1;  // Halves that add up to each input value.

#define Inputs coopmat<float16_t, gl_ScopeSubgroup, m, k, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, k, n, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, m, n, gl_MatrixUseAccumulator>

// A subgroup takes half of the tokens, and as many rows as it has threads.
const uint tokenParts = tileTokens / 2 / m;
const uint rowParts = subgroupSize / n;
Sums sums[tokenParts][rowParts];

// A line for each row and then for each token: two runs of halves, and padding against bank conflicts.
// In the end it holds sums on their way out.
const uint stride = 9;
shared uvec4 lines[(slots + tileTokens) * stride];

const uint inputLoads = 8 * tileTokens / THREADS;

uint firstSlot() {
    return gl_SubgroupID / 2 * subgroupSize;
}

uvec2 toHalves(vec4 values) {
    return uvec2(packFloat2x16(f16vec2(values.xy)), packFloat2x16(f16vec2(values.zw)));
}

void accumulate() {
    const uint firstLine = slots + gl_SubgroupID % 2 * (tileTokens / 2);
    [[unroll]] for (uint column = 0; column < 64; column += k) {
        Weights own[rowParts];
        [[unroll]] for (uint r = 0; r < rowParts; ++r) {
            coopMatLoad(own[r], lines, (firstSlot() + r * n) * stride + column / 8, stride,
                        gl_CooperativeMatrixLayoutColumnMajor);
        }
        [[unroll]] for (uint t = 0; t < tokenParts; ++t) {
            Inputs values;
            coopMatLoad(values, lines, (firstLine + t * m) * stride + column / 8, stride,
                        gl_CooperativeMatrixLayoutRowMajor);
            [[unroll]] for (uint r = 0; r < rowParts; ++r) {
                sums[t][r] = coopMatMulAdd(values, own[r], sums[t][r]);
            }
        }
    }
}

const uint sumStride = slots / 4 + 1;

float storedSum(uint line, uint slot) {
    return uintBitsToFloat(lines[line * sumStride + slot / 4][slot % 4]);
}

void emitSums() {
    const uint count = resultRows(slots);
    [[unroll]] for (uint t = 0; t < tokenParts; ++t) {
        if (t > 0) barrier();
        [[unroll]] for (uint r = 0; r < rowParts; ++r) {
            const uint at = gl_SubgroupID % 2 * m * sumStride + (firstSlot() + r * n) / 4;
            coopMatStore(sums[t][r], lines, at, sumStride, gl_CooperativeMatrixLayoutRowMajor);
        }
        barrier();
        const uint slot = THREAD % count;
        for (uint line = THREAD / count; line < 2 * m; line += THREADS / count) {
            const uint index = line / m * (tileTokens / 2) + t * m + line % m;
            const vec2 both = vec2(storedSum(line, slot), storedSum(line, (slot + count) % slots));
            emit(index, slot, both * Floats(sourceFactors).at[tileToken(index)]);
        }
    }
}

// A thread's part of the next two runs.
LoadedRun fetchedWeights;
uvec4 fetchedInputs[inputLoads];

// In runs of the input, which has `terms` for each of the weights', and zeros up to an even count.
void fetch(uint run) {
    const uint inputRuns = (runsPerRow() * terms + 1) / 2 * 2;
    run = min(run, inputRuns - 2);
    fetchedWeights = loadRun(tileRow(THREAD / 2), min((run + THREAD % 2) / terms, runsPerRow() - 1));
    [[unroll]] for (uint i = 0; i < inputLoads; ++i) {
        const uint token = tileToken((i * THREADS + THREAD) / 8);
        fetchedInputs[i] = Quads(source).at[(token * inputRuns + run) * 4 + THREAD % 8];
    }
}

void share() {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        lines[THREAD / 2 * stride + THREAD % 2 * 4 + i] = uvec4(
            toHalves(weightQuad(fetchedWeights, 2 * i)), toHalves(weightQuad(fetchedWeights, 2 * i + 1)));
    }
    [[unroll]] for (uint i = 0; i < inputLoads; ++i) {
        lines[(slots + (i * THREADS + THREAD) / 8) * stride + THREAD % 8] = fetchedInputs[i];
    }
    barrier();
}

void main() {
    loadCodebook();
    [[unroll]] for (uint i = 0; i < tokenParts * rowParts; ++i) sums[i / rowParts][i % rowParts] = Sums(0);
    const uvec2 runs = ownRuns() * terms;
    fetch(runs.x);
    share();
    // The next loads are under way during the products. With no branch between, nothing has to wait for them.
    for (uint run = runs.x; run < runs.y; run += 2) {
        fetch(run + 2);
        accumulate();
        barrier();
        share();
    }
    emitSums();
}
