const uint bits = 4;
const bool hasOffsets = false;
#include "families/nibble_blocks.glsl"
