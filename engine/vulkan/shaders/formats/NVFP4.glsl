// Planes: nibbles, scales.

#include "families/level_table.glsl"

const uint group = 16;

Run loadRun(Row row, uint run) {
    const uvec4 split[2] = splitNibbles(quadAt(row, 0, run));
    const uint scales = shortAt(row, 32, run);
    return levelRun(uvec4[2](uvec4(split[0].xy, split[1].xy), uvec4(split[0].zw, split[1].zw)),
                    vec2(tabledScale(scales & 255), tabledScale(scales >> 8)));
}
