#version 460
#include "recurrence.glsl"
#extension GL_KHR_shader_subgroup_shuffle : require

layout(constant_id = 1) const uint size = 16;
layout(constant_id = 2) const uint heads = 1;
layout(constant_id = 3) const uint keyHeads = 1;
layout(constant_id = 4) const uint cluster = 4;  // Neighbours that share a column of the state; at most 8.

const uint own = size / cluster;

float clusterSum(float part) {
    [[unroll]] for (uint level = 0; level < 3; ++level) {
        if (1 << level < cluster) part += subgroupShuffleXor(part, 1 << level);
    }
    return part;
}

// 1 + x would lose a small x, which a large rate then magnifies.
float softplus(float x) {
    const float small = exp(-abs(x));
    return max(x, 0) + (small < 0.02 ? small * (1 - small * (0.5 - small / 3)) : log(1 + small));
}

// The state lies as [sequence][head][column][line].
void main() {
    const uint head = gl_WorkGroupID.y;
    const uint lane = gl_GlobalInvocationID.x % cluster;
    const uint column = gl_GlobalInvocationID.x / cluster;
    if (column >= size) return;
    Floats queriesAndKeys = Floats(inputs[0]);
    const float rate = Floats(vectors[0]).at[head];
    const float timeBias = Floats(vectors[1]).at[head];
    float state[own];
    for (uint token = begin; token < end; ++token) {
        const uint stored = ((entries.at[token].sequence * heads + head) * size + column) * size + lane;
        if (startsRun(token)) {
            const bool afresh = entries.at[token].position == 0;
            [[unroll]] for (uint i = 0; i < own; ++i) state[i] = afresh ? 0.0 : states.at[stored + i * cluster];
        }
        const uint row = token * heads + head;
        const uint query = (2 * token * keyHeads + head % keyHeads) * size + lane;
        const float decay = exp(rate * softplus(Floats(inputs[2]).at[row] + timeBias));
        float key[own];
        float recalled = 0;
        [[unroll]] for (uint i = 0; i < own; ++i) {
            key[i] = queriesAndKeys.at[query + keyHeads * size + i * cluster];
            state[i] *= decay;
            recalled = fma(state[i], key[i], recalled);
        }
        const float correction = (Floats(inputs[1]).at[row * size + column] - clusterSum(recalled)) * sigmoid(Floats(inputs[3]).at[row]);
        float answer = 0;
        [[unroll]] for (uint i = 0; i < own; ++i) {
            state[i] = fma(key[i], correction, state[i]);
            answer = fma(state[i], queriesAndKeys.at[query + i * cluster], answer);
        }
        answer = clusterSum(answer);
        if (lane == 0) result.at[row * size + column] = answer * inversesqrt(float(size));
        if (endsRun(token)) {
            [[unroll]] for (uint i = 0; i < own; ++i) states.at[stored + i * cluster] = state[i];
        }
    }
}
