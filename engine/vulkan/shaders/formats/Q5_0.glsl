const uint bits = 5;
const bool hasOffsets = false;
#include "families/nibble_blocks.glsl"
