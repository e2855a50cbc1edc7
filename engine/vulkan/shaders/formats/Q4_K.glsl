const uint bits = 4;
#include "families/six_bit_scaled.glsl"
