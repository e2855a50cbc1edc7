#version 460
#include "rows.glsl"

// first: the route. second: the residual. number: the scale. counts: a token's picks.
void main() {
    const uint token = rowOfGroup();
    if (token >= rows) return;
    const uint used = counts.x;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        float sum = 0;
        for (uint rank = 0; rank < used; ++rank) {
            sum = fma(Floats(source).at[(token * used + rank) * width + i], Floats(first).at[(2 * token + 1) * used + rank], sum);
        }
        result.at[token * width + i] = sum * number + (present(second) ? Floats(second).at[token * width + i] : 0.0);
    }
}
