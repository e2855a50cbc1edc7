#version 460
#include "product.glsl"
#include "byte_input.glsl"

// A thread rounds half a run. Tokens follow each other without a gap, so they count as one long row.
void main() {
    const uint halfRun = flatGroup() * THREADS + THREAD;
    if (halfRun >= tokens * (columns / 16)) return;
    const Rounded rounded = roundInput(0, halfRun);
    NewQuads(result).at[halfRun] = rounded.codes;
    NewPairs(sourceFactors).at[halfRun] = floatBitsToUint(rounded.factors);
}
