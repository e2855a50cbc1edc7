#version 460
// Attention of one token, for some of the heads that share a cached head, which is read once for them all.
// Each invocation scores one position, and then mixes one octet of the values at several positions.
#include "attention.glsl"

layout(constant_id = 16) const uint rows = 1;

const uint parts = (group + rows - 1) / rows;
const uint octets = valueWidth / 8;
const uint slices = threads / octets;
const uint loadsAtOnce = 4;

shared vec4 sharedQueries[rows * queryWidth / 4];
shared float weights[threads * rows];
shared float bySubgroup[threads / 4 * rows];
shared vec4 sliceSums[2 * threads];

float maxima[rows];
float totals[rows];
mat2x4 mixed[rows];

void score(uint slot, out float scores[rows]) {
    [[unroll]] for (uint r = 0; r < rows; ++r) scores[r] = 0;
    for (uint first = 0; first < queryWidth / 8; first += loadsAtOnce) {
        mat2x4 key[loadsAtOnce];
        [[unroll]] for (uint n = 0; n < loadsAtOnce; ++n) key[n] = keyOctet(slot, first + n);
        [[unroll]] for (uint r = 0; r < rows; ++r) {
            [[unroll]] for (uint n = 0; n < loadsAtOnce; ++n) {
                const uint at = r * queryWidth / 4 + 2 * (first + n);
                scores[r] = addDot(key[n][1], sharedQueries[at + 1], addDot(key[n][0], sharedQueries[at], scores[r]));
            }
        }
    }
}

void weigh(float scores[rows]) {
    float raised[rows];
    [[unroll]] for (uint r = 0; r < rows; ++r) {
        const float highest = subgroupMax(scores[r]);
        if (subgroupElect()) bySubgroup[gl_SubgroupID * rows + r] = highest;
        raised[r] = maxima[r];
    }
    barrier();
    for (uint subgroup = 0; subgroup < gl_NumSubgroups; ++subgroup) {
        [[unroll]] for (uint r = 0; r < rows; ++r) raised[r] = max(raised[r], bySubgroup[subgroup * rows + r]);
    }
    [[unroll]] for (uint r = 0; r < rows; ++r) {
        const float keep = exp2(maxima[r] - raised[r]);
        const float weight = exp2(scores[r] - raised[r]);
        weights[gl_LocalInvocationID.x * rows + r] = weight;
        maxima[r] = raised[r];
        totals[r] = fma(totals[r], keep, weight);
        mixed[r] *= keep;
    }
    barrier();
}

void mixValues(uint slot, uint position, uint count) {
    const uint slice = gl_LocalInvocationID.x / octets;
    if (slice >= slices) return;
    for (uint first = slice; first < count; first += loadsAtOnce * slices) {
        mat2x4 value[loadsAtOnce];
        [[unroll]] for (uint n = 0; n < loadsAtOnce; ++n) {
            value[n] = valueOctet(slot + slotOf(position + min(first + n * slices, count - 1)), gl_LocalInvocationID.x % octets);
        }
        [[unroll]] for (uint n = 0; n < loadsAtOnce; ++n) {
            const uint at = first + n * slices;
            [[unroll]] for (uint r = 0; r < rows; ++r) mixed[r] += value[n] * (at < count ? weights[at * rows + r] : 0.0);
        }
    }
}

void save(uint firstRow, uint rowCount) {
    const uint thread = gl_LocalInvocationID.x;
    [[unroll]] for (uint r = 0; r < rows; ++r) {
        const float subgroupTotal = subgroupAdd(totals[r]);
        if (subgroupElect()) bySubgroup[gl_SubgroupID * rows + r] = subgroupTotal;
        sliceSums[2 * thread] = mixed[r][0];
        sliceSums[2 * thread + 1] = mixed[r][1];
        barrier();
        for (uint quad = thread; quad < 2 * octets && r < rowCount; quad += threads) {
            vec4 sum = vec4(0);
            for (uint slice = 0; slice < slices; ++slice) sum += sliceSums[2 * octets * slice + quad];
            saveSums(firstRow + r, quad, sum);
        }
        if (thread == 0 && r < rowCount) {
            float total = 0;
            for (uint subgroup = 0; subgroup < gl_NumSubgroups; ++subgroup) total += bySubgroup[subgroup * rows + r];
            softmaxes.at[partialOf(firstRow + r)] = vec2(maxima[r], total);
        }
        barrier();
    }
}

void main() {
    const uint thread = gl_LocalInvocationID.x;
    // Workgroups that read the same cached head are neighbours.
    const uint part = taskOfGroup() % parts;
    const uint token = taskOfGroup() / parts % tokens;
    const uint kvHead = taskOfGroup() / parts / tokens;
    if (kvHead >= kvHeads) return;
    const uint start = begin + gl_WorkGroupID.z * threads;
    setOrigin(token);
    const uvec2 sight = sightOf(token);
    const uint limit = sight.y;
    if (begin > 0 && start >= limit) return;

    const uint firstRow = token * heads + kvHead * group + part * rows;
    const uint rowCount = min(rows, group - part * rows);
    for (uint i = thread; i < rows * queryWidth / 4; i += threads) {
        sharedQueries[i] = i < rowCount * queryWidth / 4 ? Quads(queries).at[firstRow * (queryWidth / 4) + i] : vec4(0);
    }
    [[unroll]] for (uint r = 0; r < rows; ++r) {
        const uint row = firstRow + min(r, rowCount - 1);
        const vec2 earlier = earlierSoftmax(row);
        maxima[r] = earlier.x;
        totals[r] = thread == 0 ? earlier.y : 0.0;
        mixed[r] = mat2x4(earlierSums(row, 2 * thread), earlierSums(row, 2 * thread + 1));
    }
    barrier();

    const uint slot = firstSlot(token, kvHead);
    for (uint position = start; position < limit; position += splits * threads) {
        float scores[rows];
        score(slot + slotOf(min(position + thread, limit - 1)), scores);
        [[unroll]] for (uint r = 0; r < rows; ++r) scores[r] = seenScore(scores[r], firstRow + min(r, rowCount - 1), position + thread, sight);
        weigh(scores);
        mixValues(slot, position, min(threads, limit - position));
    }
    save(firstRow, rowCount);
}
