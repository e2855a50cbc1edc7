#version 460
#include "norm.glsl"

// Each row is one head. first: the gain. second: the entries. number: the length. otherNumber: the growth.
// counts: a token's heads, and where the growth begins.
float valueAt(uint i) {
    const float gain = hasFirst ? Floats(first).at[rowOfGroup() % counts.x * width + i] : 1.0;
    return Floats(source).at[rowOfGroup() * width + i] * gain;
}

void main() {
    if (rowOfGroup() >= rows) return;
    float squares = 0;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) squares = fma(valueAt(i), valueAt(i), squares);
    const float past = float(Entries(second).at[rowOfGroup() / counts.x].position + 1) / counts.y;
    const float factor = min(number / (sqrt(workgroupSum(squares)) + 1e-6), 1) * (1 + otherNumber * log(max(past, 1)));
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) result.at[rowOfGroup() * width + i] = valueAt(i) * factor;
}
