// Planes: eight of four weights.

#define FLOAT_FORMAT

FloatRun loadRun(Row row, uint run) {
    FloatRun loaded;
    [[unroll]] for (uint i = 0; i < 8; ++i) loaded.quads[i] = uintBitsToFloat(quadAt(row, 16 * i, run));
    return loaded;
}
