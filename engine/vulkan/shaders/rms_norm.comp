#version 460
#include "norm.glsl"

// first: the gain. second: the residual. otherNumber: the scale. counts: the gain's heads.
void main() {
    if (rowOfGroup() >= rows) return;
    const uint start = rowOfGroup() * width;
    Floats values = Floats(source);
    const float factor = normFactor(values, start) * otherNumber;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        float value = values.at[start + i] * factor;
        if (hasFirst) value *= Floats(first).at[rowOfGroup() % counts.x * width + i];
        if (hasSecond) value += Floats(second).at[start + i];
        result.at[start + i] = value;
    }
}
