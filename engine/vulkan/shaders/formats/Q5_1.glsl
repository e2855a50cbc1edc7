const uint bits = 5;
const bool hasOffsets = true;
#include "families/nibble_blocks.glsl"
