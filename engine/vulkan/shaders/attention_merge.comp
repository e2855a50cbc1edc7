#version 460
// Joins a row's splits, normalises it, and turns it back.
#include "attention_vector.glsl"

layout(constant_id = 16) const bool hasSinks = false;
layout(constant_id = 17) const bool tokensHaveSinks = false;

// There are no more splits than invocations.
shared vec2 parts[threads];
shared float weights[threads];

void main() {
    const uint row = taskOfGroup();
    const uint rows = tokens * heads;
    const uint thread = gl_LocalInvocationID.x;
    if (row >= rows) return;
    if (thread < splits) parts[thread] = softmaxes.at[thread * rows + row];
    barrier();
    float maximum = lowestScore;
    for (uint split = 0; split < splits; ++split) maximum = max(maximum, parts[split].x);
    if (thread < splits) weights[thread] = exp2(parts[thread].x - maximum);
    barrier();
    const float sink = hasSinks ? exp2(Floats(sinks).at[tokensHaveSinks ? row : row % heads] * log2(exp(1.0)) - maximum) : 0.0;

    for (uint i = thread; i < valueWidth; i += threads) {
        float sum = 0;
        float total = sink;
        for (uint first = 0; first < splits; first += 8) {
            // Several loads are under way at once.
            float loaded[8];
            [[unroll]] for (uint n = 0; n < 8; ++n) {
                loaded[n] = Floats(sums).at[(min(first + n, splits - 1) * rows + row) * valueWidth + i];
            }
            [[unroll]] for (uint n = 0; n < 8; ++n) {
                const float weight = first + n < splits ? weights[first + n] : 0.0;
                sum = fma(weight, loaded[n], sum);
                total = fma(weight, parts[min(first + n, splits - 1)].y, total);
            }
        }
        vector[i] = sum / total;
    }
    rotate(valueWidth, valueRotation);
    for (uint i = thread; i < valueSize; i += threads) result.at[row * valueSize + i] = vector[i];
}
