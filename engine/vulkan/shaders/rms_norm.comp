#version 460
#include "norm.glsl"

void main() {
    if (rowOfGroup() >= rows) return;
    const uint start = rowOfGroup() * width;
    Floats values = Floats(source);
    const float factor = normFactor(values, start);
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        result.at[start + i] = values.at[start + i] * factor * Floats(first).at[i];
    }
}
