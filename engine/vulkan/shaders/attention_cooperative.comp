#version 460
// Attention of many rows on cooperative matrices, with f16 operands and f32 sums. Each subgroup keeps the
// queries and the sums of M rows. All else passes through shared memory in squares of 64 by 64.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "attention_rows.glsl"

layout(constant_id = 17) const uint M = 16;
layout(constant_id = 18) const uint N = 16;
layout(constant_id = 19) const uint K = 16;

#define Left coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
const int byRows = gl_CooperativeMatrixLayoutRowMajor;
const int byColumns = gl_CooperativeMatrixLayoutColumnMajor;

// Odd strides spread the rows over the banks.
const uint halfStride = tile / 8 + 1;
const uint floatStride = tile / 4 + 1;
const uint rightStart = tile * halfStride;
// A left and a right square of halves, or one square of floats.
shared uvec4 squares[2 * tile * halfStride];
// Each row's factor for what came before, N times over.
shared float keeps[tile * N];

// Outside the products, `columns` neighbours in a subgroup share a row.
const uint columns = threads / tile;
const uint ownOctets = tile / 8 / columns;
// Weights reach 2 to this power, so that f16 holds smaller ones.
const float headroom = 8;

uint row;
uint column;
uint firstRow;
float maximum;
float total;
Left query[keyWidth / K];
Sums mixed[valueWidth / N];

// A loop's bound. With matrices as small as lavapipe's it is hidden from the compiler, which would take minutes
// over the unrolled products.
uint unrollable(uint bound) {
    return M * N * K > 512 ? bound : bound + splits / 65536;
}

uvec4 toHalves(mat2x4 octet) {
    const f16vec4 low = f16vec4(octet[0]);
    const f16vec4 high = f16vec4(octet[1]);
    return uvec4(packFloat2x16(low.xy), packFloat2x16(low.zw), packFloat2x16(high.xy), packFloat2x16(high.zw));
}

uvec4 keyHalves(uint slot, uint octet) {
    if (keyBits == 16) return Octets16(keyCodes).at[keyIndex(slot, octet, keyWidth / 8)];
    return toHalves(keyOctet(slot, octet));
}

uvec4 valueHalves(uint slot, uint octet) {
    if (valueBits == 16) return Octets16(valueCodes).at[slot * (valueWidth / 8) + octet];
    // Turning a value may have taken it past what f16 holds.
    const mat2x4 value = valueOctet(slot, octet);
    return toHalves(mat2x4(clamp(value[0], -largestHalf, largestHalf), clamp(value[1], -largestHalf, largestHalf)));
}

void loadQueries() {
    [[unroll]] for (uint first = 0; first < unrollable(keyWidth); first += tile) {
        barrier();
        for (uint octet = column; octet < min(tile, keyWidth - first) / 8; octet += columns) {
            const uint at = (rowOf(row) * queryWidth + first) / 4 + 2 * octet;
            squares[row * halfStride + octet] = toHalves(mat2x4(Quads(queries).at[at], Quads(queries).at[at + 1]));
        }
        barrier();
        [[unroll]] for (uint k = 0; k < unrollable(tile); k += K) {
            if (first + k < keyWidth) {
                coopMatLoad(query[(first + k) / K], squares, firstRow * halfStride + k / 8, halfStride, byRows);
            }
        }
    }
}

void loadEarlierSums() {
    [[unroll]] for (uint first = 0; first < unrollable(valueWidth); first += tile) {
        barrier();
        for (uint quad = column; quad < tile / 4; quad += columns) {
            squares[row * floatStride + quad] = floatBitsToUint(earlierSums(rowOf(row), first / 4 + quad));
        }
        barrier();
        [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
            if (first + n < valueWidth) {
                coopMatLoad(mixed[(first + n) / N], squares, firstRow * floatStride + n / 4, floatStride, byRows);
            }
        }
    }
}

// Leaves the scores in the square of floats.
void score(uint slot) {
    Sums scores[tile / N];
    [[unroll]] for (uint n = 0; n < tile / N; ++n) scores[n] = Sums(0.0);
    [[unroll]] for (uint first = 0; first < unrollable(keyWidth); first += tile) {
        barrier();
        [[unroll]] for (uint i = 0; i < ownOctets; ++i) {
            const uint position = gl_LocalInvocationID.x % tile;
            const uint octet = gl_LocalInvocationID.x / tile + i * columns;
            if (first + 8 * octet < keyWidth) {
                squares[rightStart + position * halfStride + octet] = keyHalves(slot + position, first / 8 + octet);
            }
        }
        barrier();
        [[unroll]] for (uint k = 0; k < unrollable(tile); k += K) {
            [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
                if (first + k < keyWidth) {
                    Right key;
                    coopMatLoad(key, squares, rightStart + n * halfStride + k / 8, halfStride, byColumns);
                    scores[n / N] = coopMatMulAdd(query[(first + k) / K], key, scores[n / N]);
                }
            }
        }
    }
    barrier();
    [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
        coopMatStore(scores[n / N], squares, firstRow * floatStride + n / 4, floatStride, byRows);
    }
    barrier();
}

// Leaves the weights in the left square.
void weigh(uint position, uvec2 sight) {
    mat2x4 scores[ownOctets];
    vec4 highest = vec4(hiddenScore);
    [[unroll]] for (uint i = 0; i < 2 * ownOctets; ++i) {
        const uint quad = 2 * ownOctets * column + i;
        const vec4 given = uintBitsToFloat(squares[row * floatStride + quad]);
        [[unroll]] for (uint n = 0; n < 4; ++n) scores[i / 2][i % 2][n] = seenScore(given[n], rowOf(row), position + 4 * quad + n, sight);
        highest = max(highest, scores[i / 2][i % 2]);
    }
    float raised = max(maximum, max(max(highest.x, highest.y), max(highest.z, highest.w)) - headroom);
    [[unroll]] for (uint apart = 1; apart < columns; apart *= 2) raised = max(raised, subgroupShuffleXor(raised, apart));
    const float keep = exp2(maximum - raised);
    maximum = raised;
    total *= keep;
    barrier();
    for (uint n = column; n < N; n += columns) keeps[row * N + n] = keep;
    [[unroll]] for (uint i = 0; i < ownOctets; ++i) {
        const mat2x4 weights = mat2x4(exp2(scores[i][0] - raised), exp2(scores[i][1] - raised));
        total += dot(weights[0] + weights[1], vec4(1));
        squares[row * halfStride + ownOctets * column + i] = toHalves(weights);
    }
}

void mixValues(uint slot) {
    [[unroll]] for (uint first = 0; first < unrollable(valueWidth); first += tile) {
        if (first > 0) barrier();
        [[unroll]] for (uint i = 0; i < ownOctets; ++i) {
            const uint position = (gl_LocalInvocationID.x + i * threads) / 8;
            const uint octet = gl_LocalInvocationID.x % 8;
            if (first + 8 * octet < valueWidth) {
                squares[rightStart + position * halfStride + octet] = valueHalves(slot + position, first / 8 + octet);
            }
        }
        barrier();
        Sums keep;
        coopMatLoad(keep, keeps, firstRow * N, N, byRows);
        [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
            if (first + n < valueWidth) mixed[(first + n) / N] = mixed[(first + n) / N] * keep;
        }
        [[unroll]] for (uint k = 0; k < unrollable(tile); k += K) {
            Left weights;
            coopMatLoad(weights, squares, firstRow * halfStride + k / 8, halfStride, byRows);
            [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
                if (first + n < valueWidth) {
                    Right value;
                    coopMatLoad(value, squares, rightStart + k * halfStride + n / 8, halfStride, byRows);
                    mixed[(first + n) / N] = coopMatMulAdd(weights, value, mixed[(first + n) / N]);
                }
            }
        }
    }
}

void save() {
    [[unroll]] for (uint first = 0; first < unrollable(valueWidth); first += tile) {
        barrier();
        [[unroll]] for (uint n = 0; n < unrollable(tile); n += N) {
            if (first + n < valueWidth) {
                coopMatStore(mixed[(first + n) / N], squares, firstRow * floatStride + n / 4, floatStride, byRows);
            }
        }
        barrier();
        for (uint quad = column; quad < tile / 4 && row < runLength; quad += columns) {
            saveSums(rowOf(row), first / 4 + quad, uintBitsToFloat(squares[row * floatStride + quad]));
        }
    }
    [[unroll]] for (uint apart = 1; apart < columns; apart *= 2) total += subgroupShuffleXor(total, apart);
    if (column == 0 && row < runLength) softmaxes.at[partialOf(rowOf(row))] = vec2(maximum, total);
}

void main() {
    if (!findRun()) return;
    firstRow = gl_SubgroupID * M;
    row = firstRow + gl_SubgroupInvocationID / columns;
    column = gl_SubgroupInvocationID % columns;
    const vec2 earlier = earlierSoftmax(rowOf(row));
    maximum = earlier.x;
    total = column == 0 ? earlier.y : 0.0;
    loadQueries();
    loadEarlierSums();
    const uint slot = firstSlot(0, kvHead);
    const uvec2 sight = sightOf(rowOf(row) / heads);
    for (uint position = begin + gl_WorkGroupID.z * tile; position < runLimit; position += splits * tile) {
        score(slot + slotOf(position));
        weigh(position, sight);
        mixValues(slot + slotOf(position));
    }
    save();
}
