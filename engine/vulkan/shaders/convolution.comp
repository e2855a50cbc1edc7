#version 460
#include "recurrence.glsl"

layout(constant_id = 1) const uint width = 1;
layout(constant_id = 2) const uint tapCount = 2;
layout(constant_id = 3) const bool appliesSilu = false;

// An invocation takes a column.
void main() {
    const uint column = gl_GlobalInvocationID.x;
    if (column >= width) return;
    float taps[tapCount];
    float recent[tapCount];
    [[unroll]] for (uint tap = 0; tap < tapCount; ++tap) taps[tap] = Floats(vectors[0]).at[tap * width + column];
    for (uint token = begin; token < end; ++token) {
        const uint history = entries.at[token].sequence * (tapCount - 1) * width + column;
        if (startsRun(token)) {
            const bool afresh = entries.at[token].position == 0;
            [[unroll]] for (uint tap = 1; tap < tapCount; ++tap) recent[tap] = afresh ? 0.0 : states.at[history + (tap - 1) * width];
        }
        [[unroll]] for (uint tap = 1; tap < tapCount; ++tap) recent[tap - 1] = recent[tap];
        recent[tapCount - 1] = Floats(inputs[0]).at[token * width + column];
        float sum = 0;
        [[unroll]] for (uint tap = 0; tap < tapCount; ++tap) sum = fma(recent[tap], taps[tap], sum);
        result.at[token * width + column] = appliesSilu ? gated(1.0, sum, silu) : sum;
        if (endsRun(token)) {
            [[unroll]] for (uint tap = 1; tap < tapCount; ++tap) states.at[history + (tap - 1) * width] = recent[tap];
        }
    }
}
