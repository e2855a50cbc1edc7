#version 460
#include "rows.glsl"
#include "activation.glsl"

layout(constant_id = 1) const uint repeats = 1;

// All tokens' values count as one run, of which a workgroup takes `width`.
// first: the gate. second: the factor. third: the residual. number: the scale. otherNumber: the cap.
// counts: all the values, those that share a gate, the activation, and the input's width.
void main() {
    if (rowOfGroup() >= rows) return;
    const float scale = hasSecond ? number * Floats(second).at[0] : number;
    const uint end = min((rowOfGroup() + 1) * width, counts.x);
    for (uint i = rowOfGroup() * width + gl_LocalInvocationID.x; i < end; i += gl_WorkGroupSize.x) {
        float value = Floats(source).at[repeats == 1 ? i : i / (repeats * counts.w) * counts.w + i % counts.w];
        if (hasFirst) value = gated(value, Floats(first).at[i / counts.y], counts.z);
        value *= scale;
        if (otherNumber > 0) value = softCapped(value, otherNumber);
        if (hasThird) value += Floats(third).at[i];
        result.at[i] = value;
    }
}
