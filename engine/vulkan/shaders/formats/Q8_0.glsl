// Planes: two of 16 codes, the scale.

const uint group = 32;
const uint zero = 0;
const bool hasOffsets = false;

Run loadRun(Row row, uint run) {
    return Run(uvec4[2](quadAt(row, 0, run), quadAt(row, 16, run)), vec2(halfAt(row, 32, run)), vec2(0));
}
