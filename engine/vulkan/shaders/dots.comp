#version 460
#include "norm.glsl"

// Each row is one head. first: the right value. number: the scale.
void main() {
    if (rowOfGroup() >= rows) return;
    const uint start = rowOfGroup() * width;
    float sum = 0;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        sum = fma(Floats(source).at[start + i], Floats(first).at[start + i], sum);
    }
    sum = workgroupSum(sum);
    if (gl_LocalInvocationID.x == 0) result.at[rowOfGroup()] = sum * number;
}
