#version 460
#include "rows.glsl"

// Each row is one period. counts: the first column, and the period.
void main() {
    const uint row = rowOfGroup();
    if (row >= rows) return;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        result.at[row * width + i] = Floats(source).at[row * counts.y + counts.x + i];
    }
}
