// Each thread sums four rows for an eighth of the tile's tokens. Neighbours take neighbouring rows and the
// same tokens, so reads of shared memory are either in a line or broadcast.

#include "tile.glsl"

const uint rowLanes = slots / 4;
const uint threadTokens = tileTokens / 8;

vec4 sums[threadTokens];

uint ownSlot(uint index) {
    return index * rowLanes + THREAD % rowLanes;
}

uint ownToken(uint index) {
    return THREAD / rowLanes * threadTokens + index;
}

void clearSums() {
    [[unroll]] for (uint t = 0; t < threadTokens; ++t) sums[t] = vec4(0);
}

// The sums move up in turn. An index would push them out of registers, and unrolling bloats the kernel.
void emitSums() {
    [[dont_unroll]] for (uint t = 0; t < min(threadTokens, tokens); ++t) {
        vec4 next = sums[0];
        [[dont_unroll]] for (uint r = 0; r < resultRows(4); ++r, next = next.yzwx) {
            emit(ownToken(t), ownSlot(r), next.xz);
        }
        [[unroll]] for (uint later = 1; later < threadTokens; ++later) sums[later - 1] = sums[later];
    }
}
