#version 460
#include "rows.glsl"

void main() {
    const uint row = rowOfGroup();
    if (row >= rows) return;
    const uint start = Entries(first).at[row].selected * width;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        result.at[row * width + i] = Floats(source).at[start + i];
    }
}
