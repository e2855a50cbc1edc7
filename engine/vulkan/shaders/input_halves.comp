#version 460
#include "product.glsl"

// With two terms, each run is followed by one of what rounding left over.
layout(constant_id = 1) const uint terms = 1;

shared uint subgroupLargest[THREADS];

// A workgroup turns a token into halves, after a power of two has brought its largest value just below 2^15.
void main() {
    const uint token = flatGroup();
    if (token >= tokens) return;
    uint bits = 0;
    for (uint quad = THREAD; 4 * quad < columns; quad += THREADS) {
        bits = max(bits, largestBits(inputQuad(token, quad)));
    }
    bits = subgroupMax(bits);
    if (subgroupElect()) subgroupLargest[gl_SubgroupID] = bits;
    barrier();
    for (uint i = 0; i < gl_NumSubgroups; ++i) bits = max(bits, subgroupLargest[i]);
    const uint exponent = max(bits >> 23, 15) - 14;
    if (THREAD == 0) Floats(sourceFactors).at[token] = uintBitsToFloat(exponent << 23);
    const float inverse = uintBitsToFloat((254 - exponent) << 23);

    const uint quads = (runsPerRow() * terms + 1) / 2 * 16;
    for (uint i = THREAD; i < quads; i += THREADS) {
        vec4 values = inputQuad(token, i / 8 / terms * 8 + i % 8) * inverse;
        if (terms == 2) {
            // Cut by a mask, as a compiler may drop a conversion there and back.
            const vec4 leading = uintBitsToFloat(floatBitsToUint(values) & 0xFFFFE000u);
            values = i / 8 % 2 == 0 ? leading : values - leading;
        }
        NewPairs(result).at[token * quads + i] = uvec2(packHalf2x16(values.xy), packHalf2x16(values.zw));
    }
}
