#version 460
#include "rows.glsl"

// Rows are short, so each invocation goes over all of its row. number: the scale.
void main() {
    if (rowOfGroup() >= rows) return;
    const uint start = rowOfGroup() * width;
    Floats values = Floats(source);
    float peak = values.at[start];
    for (uint i = 1; i < width; ++i) peak = max(peak, values.at[start + i]);
    float total = 0;
    for (uint i = 0; i < width; ++i) total += exp((values.at[start + i] - peak) * number);
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        result.at[start + i] = exp((values.at[start + i] - peak) * number) / total;
    }
}
