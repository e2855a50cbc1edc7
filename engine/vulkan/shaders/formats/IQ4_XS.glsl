// Planes: nibbles, the block's head.

#include "families/level_table.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    const uvec2 head = pairAt(row, 128, run / 8);
    const uint steps = (head.y >> run % 8 * 4 & 15) | (head.x >> 16 + run % 8 * 2 & 3) << 4;
    return levelRun(splitNibbles(quadAt(row, 0, run)), vec2(unpackHalf2x16(head.x).x * (float(steps) - 32)));
}
