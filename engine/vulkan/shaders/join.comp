#version 460
#include "rows.glsl"

// first: the right value. counts: the width of the left one.
void main() {
    const uint row = rowOfGroup();
    if (row >= rows) return;
    const uint left = counts.x;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        result.at[row * width + i] =
            i < left ? Floats(source).at[row * left + i] : Floats(first).at[row * (width - left) + i - left];
    }
}
