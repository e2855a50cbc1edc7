#version 460
#include "recurrence.glsl"

layout(constant_id = 1) const uint width = 1;
layout(constant_id = 2) const uint tapCount = 2;
layout(constant_id = 3) const bool appliesSilu = false;
layout(constant_id = 4) const uint dilation = 1;
layout(constant_id = 5) const uint parts = 0;

const uint history = (tapCount - 1) * dilation;

// An invocation takes a column. Its inputs and taps are held by how far back they are.
void main() {
    const uint column = gl_GlobalInvocationID.x;
    if (column >= width) return;
    float taps[tapCount];
    float recent[history + 1];
    [[unroll]] for (uint back = 0; back < tapCount; ++back) {
        taps[back] = Floats(vectors[0]).at[(tapCount - 1 - back) * width + column];
    }
    for (uint token = begin; token < end; ++token) {
        const uint stored = entries.at[token].sequence * history * width + column;
        if (startsRun(token)) {
            const bool afresh = entries.at[token].position == 0;
            [[unroll]] for (uint back = 0; back < history; ++back) recent[back] = afresh ? 0.0 : states.at[stored + back * width];
        }
        [[unroll]] for (uint back = history; back > 0; --back) recent[back] = recent[back - 1];
        recent[0] = Floats(inputs[0]).at[token * width + column];
        float sum = 0;
        [[unroll]] for (uint back = 0; back < tapCount; ++back) {
            const float own = parts > 0 ? Floats(inputs[1]).at[(token * parts + column * parts / width) * tapCount + back] : 0.0;
            sum = fma(recent[back * dilation], taps[back] + own, sum);
        }
        result.at[token * width + column] = appliesSilu ? gated(1.0, sum, silu) : sum;
        if (endsRun(token)) {
            [[unroll]] for (uint back = 0; back < history; ++back) states.at[stored + back * width] = recent[back];
        }
    }
}
