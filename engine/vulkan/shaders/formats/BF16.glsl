// Planes: four of eight weights.

#define FLOAT_FORMAT

FloatRun loadRun(Row row, uint run) {
    FloatRun loaded;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const uvec4 words = quadAt(row, 16 * i, run);
        loaded.quads[2 * i] = uintBitsToFloat(words.xxyy << uvec4(16, 0, 16, 0) & 0xFFFF0000u);
        loaded.quads[2 * i + 1] = uintBitsToFloat(words.zzww << uvec4(16, 0, 16, 0) & 0xFFFF0000u);
    }
    return loaded;
}
