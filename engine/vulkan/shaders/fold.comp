#version 460
#include "rows.glsl"

// first: a route, whose shares weigh the parts, or none. second: the residual. number: the scale. counts: the parts.
void main() {
    const uint row = rowOfGroup();
    if (row >= rows) return;
    const uint parts = counts.x;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        float sum = 0;
        for (uint part = 0; part < parts; ++part) {
            const float share = hasFirst ? Floats(first).at[(2 * row + 1) * parts + part] : 1.0;
            sum = fma(Floats(source).at[(row * parts + part) * width + i], share, sum);
        }
        result.at[row * width + i] = sum * number + (hasSecond ? Floats(second).at[row * width + i] : 0.0);
    }
}
