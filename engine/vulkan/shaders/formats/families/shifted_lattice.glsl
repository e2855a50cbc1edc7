// Points of -1, 0 and 1, shifted by an eighth either way. Counting in eighths keeps the codes whole.
// The codebook has a word for each point: four weights in the low nibbles, and four in the high ones.

const uint zero = 9;
const bool hasOffsets = false;

uvec4 shiftedPoints(uvec2 indices, uvec2 down) {
    const uvec2 points = uvec2(codebook[indices.x], codebook[indices.y]);
    return (points.xxyy >> uvec4(0, 4, 0, 4) & 3 * eachByte) * 8 + ((1 - down) * 2 * eachByte).xxyy;
}

// Each of `indices` and `down` is for eight weights.
Run shiftedRun(uvec4 indices, uvec4 down, float scale, uvec2 steps) {
    return Run(uvec4[2](shiftedPoints(indices.xy, down.xy), shiftedPoints(indices.zw, down.zw)),
               scale * 0.125 * vec2(2 * (steps & 7u) + 1), vec2(0));
}
