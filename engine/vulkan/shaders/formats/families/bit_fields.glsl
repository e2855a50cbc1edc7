// The ways in which a run's codes share bytes.

// The first 16 codes in the low nibbles, the rest in the high ones.
uvec4[2] splitNibbles(uvec4 bytes) {
    return uvec4[2](bytes & 15 * eachByte, bytes >> 4 & 15 * eachByte);
}

// Two-bit fields as packing regroups them.
uvec4[2] splitPairs(uvec2 bytes) {
    return uvec4[2](bytes.xyxy >> uvec4(0, 0, 2, 2) & 3 * eachByte,
                    bytes.xyxy >> uvec4(4, 4, 6, 6) & 3 * eachByte);
}

// Single bits as packing regroups them.
uvec4[2] splitBits(uint bytes) {
    return uvec4[2](uvec4(bytes) >> uvec4(0, 1, 2, 3) & eachByte,
                    uvec4(bytes) >> uvec4(4, 5, 6, 7) & eachByte);
}

// Bit i belongs to code i.
uvec4[2] spreadBits(uint bits) {
    const uint copies = 0x00204081u;
    return uvec4[2]((uvec4(bits) >> uvec4(0, 4, 8, 12) & 15u) * copies & eachByte,
                    (uvec4(bits) >> uvec4(16, 20, 24, 28) & 15u) * copies & eachByte);
}

uvec4[2] joinBits(uvec4 low[2], uvec4 high[2], uint lowBits) {
    return uvec4[2](low[0] | high[0] << lowBits, low[1] | high[1] << lowBits);
}
