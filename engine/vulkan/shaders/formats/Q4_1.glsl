const uint bits = 4;
const bool hasOffsets = true;
#include "families/nibble_blocks.glsl"
