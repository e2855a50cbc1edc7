// For the steps of attention that give a workgroup to each head's vector.

#include "attention.glsl"

const uint mostBlocks = keyBlocks > valueBlocks ? keyBlocks : valueBlocks;
shared float vector[mostBlocks * block];

// Turns each run of `rotation` values by the Hadamard matrix, which is its own inverse. The vector is
// visible to the whole workgroup afterwards.
void rotate(uint width, uint rotation) {
    barrier();
    for (uint apart = 1; apart < rotation; apart *= 2) {
        const float factor = 2 * apart == rotation ? inversesqrt(float(rotation)) : 1.0;
        for (uint pair = gl_LocalInvocationID.x; pair < width / 2; pair += threads) {
            const uint first = 2 * pair - (pair & (apart - 1));
            const float a = vector[first];
            const float b = vector[first + apart];
            vector[first] = (a + b) * factor;
            vector[first + apart] = (a - b) * factor;
        }
        barrier();
    }
}
