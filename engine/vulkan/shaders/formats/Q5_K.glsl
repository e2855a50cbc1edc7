const uint bits = 5;
#include "families/six_bit_scaled.glsl"
