// Planes: two-bit codes in order, the scale.

const uint group = 32;
const uint zero = 1;
const bool hasOffsets = false;

uvec4 spreadPairs(uint pairs) {
    uvec4 words = bytesOf(pairs);
    words |= words << 12;
    return (words | words << 6) & 3 * eachByte;
}

Run loadRun(Row row, uint run) {
    const uvec2 pairs = pairAt(row, 0, run);
    return Run(uvec4[2](spreadPairs(pairs.x), spreadPairs(pairs.y)), vec2(halfAt(row, 16, run / 2)), vec2(0));
}
