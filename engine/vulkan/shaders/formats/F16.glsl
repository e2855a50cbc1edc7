// Planes: four of eight weights.

#define FLOAT_FORMAT

FloatRun loadRun(Row row, uint run) {
    FloatRun loaded;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const uvec4 words = quadAt(row, 16 * i, run);
        loaded.quads[2 * i] = vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
        loaded.quads[2 * i + 1] = vec4(unpackHalf2x16(words.z), unpackHalf2x16(words.w));
    }
    return loaded;
}
