// Planes: two of 16 weights. The codebook has the value of every byte.

#define FLOAT_FORMAT

FloatRun loadRun(Row row, uint run) {
    FloatRun loaded;
    const uvec4 words[2] = {quadAt(row, 0, run), quadAt(row, 16, run)};
    [[unroll]] for (uint i = 0; i < 8; ++i) {
        const uvec4 at = bytesOf(words[i / 4][i % 4]);
        loaded.quads[i] =
            uintBitsToFloat(uvec4(codebook[at.x], codebook[at.y], codebook[at.z], codebook[at.w]));
    }
    return loaded;
}
