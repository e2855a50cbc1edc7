#version 460
#include "product.glsl"

// Finishes a product whose columns were divided among workgroups.
void main() {
    const uint item = flatGroup() * THREADS + THREAD;
    const uint token = item / rows;
    const uint row = item % rows;
    if (token >= tokens) return;
    vec2 sums = vec2(0);
    for (uint share = 0; share < shares; ++share) {
        const uint at = partialAt(share, token, row);
        sums.x += Floats(partials).at[at];
        if (gating == gateAlongside) sums.y += Floats(partials).at[at + rows];
    }
    finish(token, row, sums);
}
