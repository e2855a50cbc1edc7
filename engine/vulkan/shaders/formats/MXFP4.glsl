// Planes: nibbles, the scale.

#include "families/level_table.glsl"

const uint group = 32;

Run loadRun(Row row, uint run) {
    return levelRun(splitNibbles(quadAt(row, 0, run)), vec2(tabledScale(byteAt(row, 16, run))));
}
